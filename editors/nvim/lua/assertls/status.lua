-- The last `assertls/status` of each server.
local M = {}

local statuses = {}

function M.on_status(_, status, context)
  statuses[context.client_id] = status
  vim.api.nvim_exec_autocmds('User', { pattern = 'AssertlsStatus', modeline = false })
  vim.cmd.redrawstatus()
end

---@return table? status As docs/protocol.md describes it.
function M.get(client_id)
  return statuses[client_id]
end

---@return string
function M.text(client_id)
  local status = statuses[client_id]
  if not status then
    return ''
  end
  local words = { type(status.model) == 'string' and status.model or 'no model' }
  if status.state == 'ready' then
    table.insert(words, type(status.device) == 'string' and status.device or nil)
  elseif status.state ~= 'off' and status.state ~= 'idle' then
    table.insert(words, ('(%s)'):format(status.state))
  end
  for _, flag in ipairs({ 'live', 'busy' }) do
    if status[flag] then
      table.insert(words, flag)
    end
  end
  return table.concat(words, ' ')
end

return M
