# status: 1
# says: a number needs a directive before it, such as `.word`
        .data
values: 1, 2, 3                         # <- here
