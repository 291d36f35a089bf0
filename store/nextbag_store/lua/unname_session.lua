-- Takes a session's id away and closes it to writes. Whoever comes next can finish the purge.

if redis.call('HGET', 'nextbag:sessions', request.id) == request.uid then
  redis.call('HDEL', 'nextbag:sessions', request.id)
  redis.call('ZREM', 'nextbag:session-order', request.id)
end
redis.call('ZADD', 'nextbag:unnamed', 0, request.uid)
redis.call('DEL', key('info'))
return '{}'
