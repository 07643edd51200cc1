argument-hint: [a] [b]
a: &x {k: [1, 2.5, ~]} # comment
b: *x
c: |
  text
? d
: !!str >-
  folded
allowed-tools: {"*": false, bash: true}
literal: all
