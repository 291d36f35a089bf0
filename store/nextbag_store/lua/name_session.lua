-- Gives a finished session its public id, and so makes it visible.

if redis.call('HSETNX', 'nextbag:sessions', request.id, request.uid) == 0 then
  return refuse('taken')
end
redis.call('HSET', key('info'), 'id', request.id)
redis.call('ZADD', 'nextbag:session-order', redis.call('INCR', 'nextbag:sessions-made'), request.id)
redis.call('ZREM', 'nextbag:unnamed', request.uid)
return '{}'
