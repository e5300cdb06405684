-- Turns on what Neovim leaves off by default, for btshape's findings, lenses and snippets.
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

--- Neovim 0.11 would complete a hook to its bare name, without the drafted body.
local function expand_snippets(client, buffer)
  -- Scheduled, because the first call decides the options and the user's own must come first.
  vim.schedule(function()
    if vim.lsp.buf_is_attached(buffer, client.id) then
      vim.lsp.completion.enable(true, client.id, buffer)
    end
  end)
end

function M.apply(client, buffer)
  if vim.fn.has('nvim-0.12') == 0 then
    expand_snippets(client, buffer)
  end
  local wanted = options.get()
  show_warnings_inline(client, wanted.inline_warnings)
  if wanted.code_lens then
    show_lenses(buffer)
  else
    hide_lenses(client, buffer)
  end
end

return M
