-- Ends the job ARGV[1] in KEYS[1], and leaves the reply ARGV[2] in KEYS[2] for ARGV[3] seconds. The first reply wins.

if redis.call('HDEL', KEYS[1], ARGV[1]) == 0 then
  return 0
end
redis.call('RPUSH', KEYS[2], ARGV[2])
redis.call('EXPIRE', KEYS[2], ARGV[3])
return 1
