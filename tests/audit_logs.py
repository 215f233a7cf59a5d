"""A small model, and logs about it in the forms that the tools print."""

MODEL = """dtmc
const int N;
module m s : [0..N+1];
  [] s<N -> 2/3 : (s'=s+1) + 1/3 : (s'=N+1);
endmodule
label "won" = s=N;
rewards "r" true : 1; endrewards
"""
MDP = MODEL.replace("dtmc", "mdp")
WON = '"1": P=? [F "won"]'  # with N=2, it is 4/9


def storm(*results, arguments="--constants N=2", states=4, version="1.9.0", where="initial"):
    rows = (f"Model checking property {prop} ...\nResult (for {where} states): {value}\n" for prop, value in results)
    header = f"Storm {version}\n\nCommand line arguments: --prism m.prism {arguments}\nStates: \t{states}\n\n"
    return header + "\n".join(rows)


def prism(*results, arguments=""):
    rows = (
        f"Model checking: {prop}\nModel constants: N={n}\n\nBuilding model...\nModel constants: N={n}\n"
        f"States:      {n + 2} (1 initial)\n\nResult{value}\n\n---------\n"
        for prop, n, value in results
    )
    sizes = [n for _, n, _ in results]
    command = f"prism m.prism -const N={min(sizes)}:{max(sizes)} {arguments}"
    return f"PRISM\n=====\n\nCommand line: {command}\n\n" + "".join(rows)


def column(result, key):
    return [row.get(key) for row in result.json["results"]]


def verdicts(result):
    return column(result, "holds")
