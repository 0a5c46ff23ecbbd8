-- Neovim's plugin managers load the root of a repository, and the plugin lives in editors/nvim.
local root = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h')
local plugin = vim.fs.joinpath(root, 'editors', 'nvim')

vim.opt.runtimepath:append(plugin)
return dofile(vim.fs.joinpath(plugin, 'lua', 'assertls', 'init.lua'))
