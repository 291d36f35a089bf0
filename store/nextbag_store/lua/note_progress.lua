-- Adds ARGV[2] to the record of the job ARGV[1] in KEYS[1], and keeps that for ARGV[3] seconds. Returns 0 if it is gone.

local stored = redis.call('HGET', KEYS[1], ARGV[1])
if not stored then
  return 0
end
local record = cjson.decode(stored)
for name, value in pairs(cjson.decode(ARGV[2])) do
  record[name] = value
end
redis.call('HSET', KEYS[1], ARGV[1], cjson.encode(record))
redis.call('EXPIRE', KEYS[1], ARGV[3])
return 1
