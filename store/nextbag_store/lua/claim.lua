-- Claims or renews each of KEYS for the worker ARGV[1], during ARGV[2] milliseconds. Returns who has each.

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
redis.call('ZREMRANGEBYSCORE', 'nextbag:workers', '-inf', now)
redis.call('ZADD', 'nextbag:workers', now + ARGV[2], ARGV[1])
redis.call('PEXPIRE', 'nextbag:workers', ARGV[2])

local claimants = {}
for i, claim in ipairs(KEYS) do
  claimants[i] = redis.call('GET', claim) or ARGV[1]
  if claimants[i] == ARGV[1] then
    redis.call('SET', claim, ARGV[1], 'PX', ARGV[2])
  end
end
return claimants
