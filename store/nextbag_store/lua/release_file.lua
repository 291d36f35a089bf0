-- Takes ARGV[2] off the keepers of the file ARGV[1]. A full Redis runs a script that starts by removing.

redis.call('ZREM', 'nextbag:holders:' .. ARGV[1], ARGV[2])
redis.call('SADD', 'nextbag:loose-blobs', ARGV[1])
