-- Deletes the keys ARGV[2..] of the session KEYS[1], whose internal id is ARGV[1].
-- It stays among the unnamed until its files are released, so that whoever comes next can finish that.
-- A full Redis runs only a script whose first write removes something.

local id = redis.call('HGET', KEYS[1] .. 'info', 'id')
if id and redis.call('HGET', 'nextbag:sessions', id) == ARGV[1] then
  redis.call('HDEL', 'nextbag:sessions', id)
  redis.call('ZREM', 'nextbag:session-order', id)
end
for _, annotator in ipairs(redis.call('SMEMBERS', KEYS[1] .. 'annotators')) do
  redis.call('UNLINK', KEYS[1] .. 'seen:' .. redis.sha1hex(annotator))
end
for i = 2, #ARGV do
  redis.call('UNLINK', KEYS[1] .. ARGV[i])
end
redis.call('ZADD', 'nextbag:unnamed', 0, ARGV[1])
redis.call('INCR', 'nextbag:erasures')
