local options = require('btshape.options')
local save_warning = require('btshape.save_warning')
local server = require('btshape.server')
local status = require('btshape.status')

--- @type vim.lsp.Config
return {
  cmd = server.spawn,
  filetypes = { 'beamtalk' },
  root_dir = server.find_root,
  -- As Beamtalk's own server counts: Neovim warns of a buffer whose servers disagree.
  capabilities = { general = { positionEncodings = { 'utf-16' } } },
  before_init = function(params)
    params.initializationOptions = {
      leftoversNotification = true,
      saveWarningNotification = true,
      settings = options.for_server(),
    }
  end,
  handlers = {
    ['btshape/leftovers'] = function(_, rename)
      require('btshape.leftovers').receive(rename)
    end,
    ['btshape/historyChanged'] = function(_, page)
      require('btshape.histories').receive(page)
    end,
    ['btshape/rehearsalOffer'] = function(_, offer)
      save_warning.offer_rehearsal(offer.saved)
    end,
    ['btshape/saveWarning'] = function(_, warning)
      save_warning.receive(warning)
    end,
    ['btshape/saveWarningWithdrawn'] = function(_, withdrawal)
      save_warning.withdraw(withdrawal.saved)
    end,
    ['btshape/status'] = function(_, received, context)
      status.receive(context.client_id, received)
    end,
  },
  commands = {
    ['btshape.showHistory'] = function(command)
      require('btshape.pages').history(unpack(command.arguments))
    end,
  },
}
