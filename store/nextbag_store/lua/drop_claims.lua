-- Takes the worker ARGV[1] off the list, and frees those of the claims KEYS that are its own.

redis.call('ZREM', 'nextbag:workers', ARGV[1])
for _, claim in ipairs(KEYS) do
  if redis.call('GET', claim) == ARGV[1] then
    redis.call('DEL', claim)
  end
end
