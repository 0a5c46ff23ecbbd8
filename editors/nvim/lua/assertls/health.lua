-- :checkhealth assertls
local M = {}

local function check_server(cmd)
  if vim.fn.executable(cmd[1]) == 0 then
    return vim.health.error(('Cannot run "%s".'):format(cmd[1]), 'See :help assertls-install.')
  end
  vim.health.ok(('The server is %s.'):format(vim.fn.exepath(cmd[1])))
  local clients = vim.lsp.get_clients({ name = 'assertls' })
  if #clients == 0 then
    vim.health.info('It is not running; it starts with the first Java or Python buffer.')
  end
  local statuses = require('assertls.status')
  for _, client in ipairs(clients) do
    local status = statuses.get(client.id) or {}
    local line = ('%s: %s, run = %s'):format(client.root_dir or 'No root', statuses.text(client.id), status.run)
    if status.state == 'missing' then
      vim.health.warn(line, 'Run :Assertls download. Skeletons and runs work without a model.')
    elseif status.state == 'failed' then
      vim.health.error(line, status.message)
    else
      vim.health.ok(line)
    end
  end
  vim.health.info('`assertls doctor` in a project checks its JDK, classpath and interpreter.')
end

function M.check()
  vim.health.start('assertls')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim is older than 0.11.', 'Upgrade Neovim.')
  end
  vim.health.ok(('Ghost text is drawn by %s.'):format(vim.lsp.inline_completion and 'Neovim' or 'the plugin'))
  local options = require('assertls.config').options
  if not options then
    return vim.health.error('The plugin is not set up.', "Call require('assertls').setup().")
  end
  if not options.keymaps.accept then
    vim.health.info("No key accepts ghost text unless you map require('assertls').accept() yourself.")
  end
  check_server(options.cmd)
end

return M
