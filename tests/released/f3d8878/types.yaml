version: 1
axes:
  - root: Device
  - {root: England, relation: located_in, name: English}
  - name: kind
    labels:
      person: Person
      beast: {and: [Animal, {not: Person}]}
      founded: {or: [City, Company]}
