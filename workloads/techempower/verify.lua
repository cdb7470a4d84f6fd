-- Checks both endpoints' answers, asked in turn and pipelined: wrk -t1 -c1 --script verify.lua URL -- DEPTH
local endpoints = {
  { path = "/plaintext", type = "text/plain", body = "Hello, World!" },
  { path = "/json", type = "application/json", body = '{"message":"Hello, World!"}' },
}
local batch, thread

function setup(made)
  thread = made
end

function init(args)
  local requests = {}
  for n = 1, 2 * math.ceil(tonumber(args[1]) / 2) do
    requests[n] = wrk.format("GET", endpoints[(n - 1) % 2 + 1].path)
  end
  -- A server that stalls on a pipeline does so within the first batch.
  batch, wanted, answered = table.concat(requests), 3 * #requests, 0
end

function request()
  return batch
end

local function fault(endpoint, status, headers, body)
  local length, type = tonumber(headers["Content-Length"] or ""), headers["Content-Type"] or ""
  if status ~= 200 then return "has status " .. status end
  if body ~= endpoint.body then return "has the body " .. (body or ""):sub(1, 80) end
  if length ~= #body then return "has a wrong or no Content-Length" end
  if type:match("^[^;]*") ~= endpoint.type then return "has the Content-Type " .. type end
  if not headers["Server"] then return "has no Server header" end
  if not (headers["Date"] or ""):match("^%a+, %d+ %a+ %d+ %d+:%d+:%d+ GMT$") then return "has no valid Date" end
end

function response(status, headers, body)
  local endpoint = endpoints[answered % 2 + 1]
  local found = fault(endpoint, status, headers, body)
  answered = answered + 1
  problem = problem or found and "the answer to " .. endpoint.path .. " " .. found
  if problem or answered == wanted then wrk.thread:stop() end
end

function done()
  local problem, answered, wanted = thread:get("problem"), thread:get("answered"), thread:get("wanted")
  if problem or answered < wanted then
    io.stderr:write(problem or ("only %d of %d pipelined requests were answered"):format(answered, wanted), "\n")
    os.exit(1)
  end
end
