-- Keeps the file request.blob for request.seconds, as part of an upload that is not finished.
-- Unless it has just been written, only a hold that is still running is prolonged.

local holders, now = 'nextbag:holders:' .. request.blob, redis.call('TIME')[1]
if request.is_new then
  if not all_pinned({ request.blob }) then
    return refuse('unpinned')
  end
else
  local held_until = redis.call('ZSCORE', holders, KEYS[1])
  if not held_until or (held_until ~= 'inf' and tonumber(held_until) <= tonumber(now)) then
    return refuse('not_held')
  end
end
redis.call('SADD', key('blobs'), request.blob)
redis.call('ZADD', holders, 'GT', now + request.seconds, KEYS[1])
return '{}'
