def run(input):
    item = int(input["target"]["url"].rpartition("/")[2])
    return {"status": "success", "data": {"results": [{"item": item, "left": 10 * item}]}}
