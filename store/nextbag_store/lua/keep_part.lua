-- Keeps the file request.blob for request.seconds, as part of an upload that is not finished.
-- Unless it has just been written, it must still be kept.

local keepers, now = 'nextbag:holders:' .. request.blob, redis.call('TIME')[1]
if request.is_new then
  if not all_pinned({ request.blob }) then
    return refuse('unpinned')
  end
else
  local kept_until = redis.call('ZSCORE', keepers, KEYS[1])
  if not kept_until or (kept_until ~= 'inf' and tonumber(kept_until) <= tonumber(now)) then
    return refuse('not_kept')
  end
end
redis.call('SADD', key('blobs'), request.blob)
redis.call('ZADD', keepers, 'GT', now + request.seconds, KEYS[1])
return '{}'
