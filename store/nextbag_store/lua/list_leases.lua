return cjson.encode({ leases = live_leases() })
