-- Pins the file ARGV[1] for ARGV[2] during ARGV[3] seconds. Returns 0 while that file is being deleted.

if redis.call('EXISTS', 'nextbag:collecting:' .. ARGV[1]) == 1 then
  return 0
end
redis.call('ZADD', 'nextbag:holders:' .. ARGV[1], redis.call('TIME')[1] + ARGV[3], ARGV[2])
redis.call('SADD', 'nextbag:loose-blobs', ARGV[1])
return 1
