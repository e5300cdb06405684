-- Keeps the open history pages current, also through a restart of the server.
local panel = require('btshape.panel')

local M = {}

local NO_SERVER = "btshape's server is not running. This page returns when it does."

local open = {} -- by buffer: the root of the server, and how it names the page

local function is_server_of(page, client)
  return client.root_dir == page.root and not client:is_stopped()
end

--- Tells each server which of its pages are open. It then sends them, and every change to them.
function M.follow()
  local unserved = vim.deepcopy(open)
  for _, client in ipairs(vim.lsp.get_clients({ name = 'btshape' })) do
    local pages = {}
    for buffer, page in pairs(open) do
      if is_server_of(page, client) then
        table.insert(pages, page.subject)
        unserved[buffer] = nil
      end
    end
    client:notify('btshape/openHistories', { pages = pages })
  end
  -- A verdict that nothing keeps current must not stay on screen.
  for buffer in pairs(unserved) do
    panel.update(buffer, NO_SERVER)
  end
end

function M.show(client, subject, markdown)
  local file = vim.fn.fnamemodify(vim.uri_to_fname(subject.textDocument.uri), ':~:.')
  local buffer = panel.show(('%s/%s history'):format(file, subject.className), markdown)
  if open[buffer] == nil then
    vim.api.nvim_create_autocmd('BufWipeout', {
      buffer = buffer,
      callback = function()
        open[buffer] = nil
        M.follow()
      end,
    })
  end
  open[buffer] = { root = client.root_dir, subject = subject }
  M.follow()
end

function M.receive(changed)
  for buffer, page in pairs(open) do
    local subject = page.subject
    if subject.className == changed.className and subject.textDocument.uri == changed.textDocument.uri then
      panel.update(buffer, changed.markdown)
    end
  end
end

return M
