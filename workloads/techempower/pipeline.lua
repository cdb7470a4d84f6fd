-- Sends the request DEPTH times in each write: wrk --script pipeline.lua URL -- DEPTH
local batch

function init(args)
  batch = string.rep(wrk.format(), tonumber(args[1]))
end

function request()
  return batch
end
