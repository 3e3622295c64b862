-- Take events and answer them in one step, so that a process may die at any moment and none is lost or answered twice.
-- KEYS: the event queue, the action queue, the counters, the malformed lines.
-- ARGV: the longest line, how many malformed lines to keep, then one decision for each event to take.
-- Returns the number of decisions that all processes have made.
local longest = tonumber(ARGV[1])
local answers, counts = {}, {}
redis.call('LLEN', KEYS[2]) -- If this is no list, fail now: a script that fails later is not undone.
for _ = 3, #ARGV do
    local event = redis.call('RPOP', KEYS[1])
    if not event then break end
    local session = #event <= longest and string.match(event, '^%s*([^,%s][^,]*),%s*%d+%s*$')
    if session then
        local action = ARGV[#answers + 3]
        answers[#answers + 1] = session .. ',' .. action
        counts[action] = (counts[action] or 0) + 1
    else
        redis.call('LPUSH', KEYS[4], 'An event must be sessionID,roundNumber\t' .. string.sub(event, 1, longest))
        redis.call('LTRIM', KEYS[4], 0, ARGV[2] - 1)
        redis.call('HINCRBY', KEYS[3], 'rejected', 1)
    end
end
if #answers > 0 then redis.call('LPUSH', KEYS[2], unpack(answers)) end
for action, count in pairs(counts) do redis.call('HINCRBY', KEYS[3], 'action:' .. action, count) end
return redis.call('HINCRBY', KEYS[3], 'rounds', #answers)
