"""One MDP with intervals, in the forms that the tools read and write."""

PROGRAM = """mdp
module m s : [0..2];
  [a] s=0 -> [0.3,0.6]:(s'=1) + [0.4,0.9]:(s'=2);
  [b] s=0 -> [0.1,0.2]:(s'=1) + [0.8,0.9]:(s'=2);
  [] s>0 -> true;
endmodule
label "won" = s=1;
rewards "r" s=1 : 10; endrewards
"""
CHAIN = PROGRAM.replace("mdp", "dtmc").replace("[b] s=0", "[b] false")
WINNING = {"maxmin": "3/10", "maxmax": "3/5", "minmin": "1/10", "minmax": "1/5"}  # the chance of "won"

TRA = """# Transitions (IMDP)
3 4 6
0 0 1 [0.3,0.6] a
0 0 2 [0.4,0.7000000000000001] a
0 1 1 [0.1, 0.2] b
0 1 2 [0.8,0.9] b
1 0 1 [1,1]
2 0 2 1
"""
LAB = '0="init" 1="won"\n0: 0\n1: 1\n'
STA = "(s)\n0:(0)\n1:(1)\n2:(2)\n"
DRN = """@type: MDP
@value_type: double-interval
@parameters

@placeholders
$0 : [0.1, 0.2]
@reward_models
r other
@nr_states
3
@model
state 0 [[0, 0], [1, 2]] init
    action a [0, 0]
        1 : [0.3, 0.6]
        2 : [0.4, 0.9]
    action b [0, 0]
        1 : $0
        2 : [4/5,9/10]
state 1 [[10, 10], [0, 0]] won
    action 0
        1 : [1, 1]
state 2 [0, 0]
    action 0
        2 : 1
"""
