from graphlib import TopologicalSorter

import grimp


def test_no_imports_run_in_a_circle():
    graph = grimp.build_graph("derivata", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert imports["derivata.verify.judge.dispatch"]
    TopologicalSorter(imports).prepare()  # It raises, and names the circle.
