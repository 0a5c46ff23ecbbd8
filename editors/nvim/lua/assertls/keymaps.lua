-- The mappings that the user chose. A key keeps its usual meaning while there is no ghost text.
local config = require('assertls.config')

local M = {}

local FALLBACK = '<Plug>(assertls-fallback)'

--- Keys that do what `key` would do without our mapping, which hides any global one.
local function usual(key)
  for _, map in ipairs(vim.api.nvim_get_keymap('i')) do
    if vim.keycode(map.lhs) == vim.keycode(key) then
      map.lhs, map.lhsraw, map.lhsrawalt = FALLBACK, vim.keycode(FALLBACK), nil
      vim.fn.mapset('i', false, map)
      return FALLBACK
    end
  end
  return key
end

---@param bufnr integer
function M.attach(bufnr)
  local assertls, keys = require('assertls'), config.options.keymaps
  for _, action in ipairs({ 'accept', 'next', 'previous' }) do
    if keys[action] then
      vim.keymap.set('i', keys[action], function()
        return assertls[action]() and '' or usual(keys[action])
      end, { buffer = bufnr, expr = true, desc = ('assertls: %s ghost text'):format(action) })
    end
  end
  if keys.run then
    vim.keymap.set({ 'n', 'i' }, keys.run, assertls.run, { buffer = bufnr, desc = 'assertls: run and complete' })
  end
end

return M
