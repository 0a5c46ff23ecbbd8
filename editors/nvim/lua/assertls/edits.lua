-- Applies the server's edits.
local M = {}

local FINISHING = 'Finish the assertion'

--- Handles `workspace/applyEdit`. What finishes an accepted ghost is undone together with it.
function M.on_edit(err, params, context)
  if params.label == FINISHING and (params.edit.changes or {})[vim.uri_from_bufnr(0)] then
    -- It is refused after an undo.
    pcall(vim.cmd.undojoin)
  end
  -- Neovim would print the label over the server's message.
  return vim.lsp.handlers['workspace/applyEdit'](err, { edit = params.edit }, context)
end

return M
