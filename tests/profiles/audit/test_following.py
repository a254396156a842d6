from concurrent.futures import ThreadPoolExecutor


def test_a_collector_follows_the_chain_with_no_gap_while_others_write(api):
    collected = []

    def collect():
        page = api.get("audit/", after=collected[-1] if collected else 0, page_size=3)["results"]
        collected.extend(row["seq"] for row in page)
        return page

    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(api.post, "tokens/", name=f"t{n}") for n in range(16)]
        while not all(write.done() for write in writes):
            collect()
    while collect():
        pass

    assert collected == list(range(1, api.get("audit/")["results"][0]["seq"] + 1))
    assert len(collected) > 16
    assert api.request("GET", "audit/?after=-1").status_code == 400
