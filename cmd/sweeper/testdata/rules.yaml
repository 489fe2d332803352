accounts: [{id: "111122223333", name: acceptance}]
regions: [us-west-2]
min_age: 0s
rules:
  - name: tests
    kinds: [vpc]
    match: {name: tf-acc-*}
protect:
  - tags: {keep: "*"}
