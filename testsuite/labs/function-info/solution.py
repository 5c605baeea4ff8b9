import ir

module = ir.read()
signatures = {it["name"]: it.get("function") for it in module["symbols"]}
answer = {}
for function in module["functions"]:
    address = {"kind": "global", "name": function["name"]}
    code = [it for caller in module["functions"] for it in ir.instructions(caller)]
    calls = [it for it in code if it["op"] == "call" and it["args"][0] == address]
    answer[function["name"]] = {
        "parameters": len(function["parameters"]),
        "variadic": signatures[function["name"]]["signature"]["variadic"],
        "blocks": len(function["blocks"]),
        "instructions": sum(1 for it in ir.instructions(function)),
        "calls": len(calls),
    }
ir.write({"functions": answer})
