-- For wrk. The arguments are the method, the path and the body. Each request gets its own forwarded address, and a new
-- id in place of "{visitor}".
local VISITOR, ADDRESS = string.rep("#", 24), "<address>" -- VISITOR is as long as an id, so Content-Length is right.
local template, series
local sent = 0

function init(arguments)
  local method, path, body = arguments[1], (arguments[2]:gsub("{visitor}", VISITOR)), nil
  if arguments[3] ~= "" then body = arguments[3]:gsub("{visitor}", VISITOR) end
  wrk.headers["X-Forwarded-For"] = ADDRESS
  template = wrk.format(method, path, nil, body)
  series = os.time()
  math.randomseed(series)
end

-- Ids begin at random, as UUIDs do, so no index of them grows only at its end.
function request()
  sent = sent + 1
  local visitor = string.format("%08x%08x%08x", math.random(0, 2 ^ 31 - 1), series, sent)
  local address = string.format("%d.%d.%d.%d", math.random(11, 99), math.random(255), math.random(255), math.random(254))
  return (template:gsub(VISITOR, visitor):gsub(ADDRESS, address))
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"answered": %d, "seconds": %f, "p99": %f, "failed": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1e6,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
