-- The server's messages. In Insert mode 'showmode' would write over them, so they go below the cursor's line.
local M = {}

local HIGHLIGHTS = { 'DiagnosticError', 'DiagnosticWarn' }

local namespace = vim.api.nvim_create_namespace('assertls.messages')

local function wrapped(text, width)
  local lines = {}
  for word in text:gmatch('%S+') do
    if #lines > 0 and vim.fn.strdisplaywidth(lines[#lines] .. ' ' .. word) <= width then
      lines[#lines] = lines[#lines] .. ' ' .. word
    else
      table.insert(lines, word)
    end
  end
  return lines
end

--- Handles `window/showMessage`.
function M.on_message(err, params, context)
  if not (vim.o.showmode and vim.startswith(vim.api.nvim_get_mode().mode, 'i')) then
    return vim.lsp.handlers['window/showMessage'](err, params, context)
  end
  local bufnr, window = vim.api.nvim_get_current_buf(), vim.fn.getwininfo(vim.fn.win_getid())[1]
  local lines = vim.tbl_map(function(line)
    return { { line, HIGHLIGHTS[params.type] or 'DiagnosticInfo' } }
  end, wrapped('assertls: ' .. params.message, window.width - window.textoff))
  -- Neovim does not scroll to show virtual lines.
  local above = vim.fn.winline() + #lines > window.height
  vim.api.nvim_buf_set_extmark(bufnr, namespace, vim.fn.line('.') - 1, 0, {
    virt_lines = lines,
    virt_lines_above = above,
  })
  vim.lsp.log.warn('assertls', params.message)
  -- Unlike InsertLeave, a change of mode is also reported after CTRL-C.
  vim.api.nvim_create_autocmd('ModeChanged', {
    pattern = '*:n',
    once = true,
    callback = function()
      if vim.api.nvim_buf_is_valid(bufnr) then
        vim.api.nvim_buf_clear_namespace(bufnr, namespace, 0, -1)
      end
    end,
  })
  return params
end

return M
