-- Returns 1 if nothing keeps the file ARGV[1], and then bars new pins for ARGV[2] seconds while it is deleted.

local keepers = 'nextbag:holders:' .. ARGV[1]
redis.call('ZREMRANGEBYSCORE', keepers, '-inf', redis.call('TIME')[1])
if redis.call('ZCOUNT', keepers, '+inf', '+inf') > 0 then
  redis.call('SREM', 'nextbag:loose-blobs', ARGV[1])
elseif redis.call('EXISTS', keepers) == 0 then
  return redis.call('SET', 'nextbag:collecting:' .. ARGV[1], 1, 'NX', 'EX', ARGV[2]) and 1 or 0
end
return 0
