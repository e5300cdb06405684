-- Turns on what Neovim hides by default, for btshape's own findings and lenses.
local options = require('btshape.options')

local M = {}

local function show_warnings_inline(client, wanted)
  local global = vim.diagnostic.config()
  local namespace = vim.lsp.diagnostic.get_namespace(client.id)
  if not (global.virtual_text or global.virtual_lines) then
    local warnings = { severity = { min = vim.diagnostic.severity.WARN } }
    vim.diagnostic.config({ virtual_text = wanted and warnings }, namespace)
  end
end

local function show_lenses(buffer)
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    return
  end
  -- Neovim 0.11 refreshes lenses only when told to.
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ 'BufEnter', 'InsertLeave', 'TextChanged' }, {
    group = vim.api.nvim_create_augroup('btshape.lenses.' .. buffer, {}),
    buffer = buffer,
    callback = refresh,
  })
  refresh()
end

local function hide_lenses(client, buffer)
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(false, { bufnr = buffer })
  else
    vim.api.nvim_create_augroup('btshape.lenses.' .. buffer, {})
    vim.lsp.codelens.clear(client.id, buffer)
  end
end

function M.apply(client, buffer)
  local wanted = options.get()
  show_warnings_inline(client, wanted.inline_warnings)
  if wanted.code_lens then
    show_lenses(buffer)
  else
    hide_lenses(client, buffer)
  end
end

return M
