def sub(path, old, new, count=1):
    s = open(path).read()
    assert s.count(old) >= 1, f"not found in {path}: {old[:60]}"
    assert count != 1 or s.count(old) == 1, f"ambiguous in {path}: {old[:60]}"
    open(path, "w").write(s.replace(old, new))
