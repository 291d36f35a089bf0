return cjson.encode(model_status())
