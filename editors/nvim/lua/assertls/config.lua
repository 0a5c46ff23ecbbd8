-- The options of `setup`, checked once.
local M = { options = nil }

local KEYMAPS = { 'accept', 'next', 'previous', 'run' }
local OPTIONS = { 'cmd', 'settings', 'keymaps' }

local function check_names(given, known, what)
  for name in pairs(given) do
    if not vim.list_contains(known, name) then
      error(('assertls: unknown %s "%s"; use one of %s.'):format(what, name, table.concat(known, ', ')), 0)
    end
  end
end

--- The server on PATH, else the one that was set up inside this clone.
local function default_cmd()
  local root = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h:h:h')
  local own = vim.fs.joinpath(root, '.venv', vim.fn.has('win32') == 1 and 'Scripts' or 'bin', 'assertls')
  local use_own = vim.fn.executable('assertls') == 0 and vim.fn.executable(own) == 1
  return { use_own and own or 'assertls', 'serve' }
end

---@param options assertls.Options
function M.set(options)
  vim.validate('options', options, 'table')
  check_names(options, OPTIONS, 'option')
  vim.validate('cmd', options.cmd, function(cmd)
    return vim.islist(cmd) and type(cmd[1]) == 'string'
  end, true, "a list such as { 'assertls', 'serve' }")
  vim.validate('settings', options.settings, 'table', true)
  vim.validate('keymaps', options.keymaps, 'table', true)
  check_names(options.keymaps or {}, KEYMAPS, 'keymap')

  local cmd = vim.deepcopy(options.cmd or default_cmd())
  cmd[1] = cmd[1]:gsub('^~', vim.uv.os_homedir)
  local settings = options.settings or {}
  M.options = { cmd = cmd, settings = settings.assertls or settings, keymaps = options.keymaps or {} }
end

return M
