request: |
  A webhook posts a list of children. First use each() to go through them and build every
  tracked entity with fields(). Then send them to DHIS2 in one call with tracker.import, using the
  strategy CREATE_AND_UPDATE.
design:
  name: Children to DHIS2
  summary: Turns a list of children into tracked entities and imports them.
  steps:
    - id: build-entities
      name: Build entities
      adaptor: '@openfn/language-common@latest'
      goal: Make one tracked entity of each child.
      reads: []
      must: []
      never: []
      verbatim: [use each() to go through them and build every tracked entity with fields().]
    - id: import-entities
      name: Import entities
      adaptor: '@openfn/language-dhis2@latest'
      after: { step: build-entities, on: success }
      goal: Import the entities.
      reads: [trackedEntities]
      must: []
      never: []
      verbatim: ['send them to DHIS2 in one call with tracker.import, using the strategy CREATE_AND_UPDATE.']
  contracts:
    - key: trackedEntities
      owner: build-entities
      holds: list
      description: The children, as DHIS2 takes them.
      fields:
        - { name: orgUnit, description: The child's clinic., codes: [] }
        - { name: attributes, description: A list of attribute and value., codes: [] }
jobs:
  - |
    fn(state => ({ ...state, trackedEntities: [] }));

    each(
      '$.data[*]',
      fn(state => {
        const child = state.data;
        state.trackedEntities.push(fields(field('orgUnit', child.clinic), field('attributes', child.details)));
        return state;
      })
    );
  - |
    tracker.import('CREATE_AND_UPDATE', { trackedEntities: $.trackedEntities });
drift: []
