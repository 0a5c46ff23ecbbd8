-- The plugin's public functions. See :help assertls.
local M = {}

---@class assertls.Options
---@field cmd? string[] The server's command line.
---@field settings? table<string, any> The server's settings, such as `model` and `run`.
---@field keymaps? { accept?: string, next?: string, previous?: string, run?: string }

---@param options? assertls.Options
function M.setup(options)
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.notify('assertls needs Neovim 0.11 or later.', vim.log.levels.ERROR)
  end
  require('assertls.config').set(options or {})
  require('assertls.commands').create()
  require('assertls.label').enable()
  require('assertls.server').enable()
end

--- Accepts the ghost text. Safe in an `<expr>` mapping.
---@return boolean accepted Whether there was any.
function M.accept()
  return require('assertls.ghost').accept()
end

--- Shows the next alternative.
---@return boolean shown Whether there was ghost text.
function M.next()
  return require('assertls.ghost').cycle(1)
end

--- Shows the previous alternative.
---@return boolean shown Whether there was ghost text.
function M.previous()
  return require('assertls.ghost').cycle(-1)
end

--- Runs the test, then completes or repairs the assertion at the cursor.
function M.run()
  require('assertls.commands').complete({ run = true })
end

--- A few words for a status line, such as `qwen2.5-coder-1.5b CPU live`. Empty without a server.
---@return string
function M.status()
  local client = require('assertls.server').client()
  return client and require('assertls.status').text(client.id) or ''
end

return M
