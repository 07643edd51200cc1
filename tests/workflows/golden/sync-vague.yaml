request: Every day, copy the customers from our shop's API to the CRM's API.
design:
  name: Daily customer sync
  summary: >-
    Fetches the shop's customers each night and creates them in the CRM. Assumed: both APIs have a
    /customers path, and a customer has a name and an email address.
  cron: 0 2 * * *
  steps:
    - id: fetch-customers
      name: Fetch customers
      adaptor: '@openfn/language-http@latest'
      goal: Get every customer from the shop.
      reads: []
      must: [Leave out customers who have no email address.]
      never: [Change anything in the shop.]
      verbatim: []
    - id: send-customers
      name: Send customers
      adaptor: '@openfn/language-http@latest'
      after: { step: fetch-customers, on: success }
      goal: Create each customer in the CRM.
      reads: [customers]
      must: [Send one request for each customer.]
      never: [Send a customer twice.]
      verbatim: []
  contracts:
    - key: customers
      owner: fetch-customers
      holds: list
      description: The shop's customers.
      fields:
        - { name: shopRef, description: The shop's id for the customer., codes: [] }
        - { name: fullName, description: Given and family name., codes: [] }
        - { name: email, description: In lower case., codes: [] }
jobs:
  - |
    get('/customers');

    fn(state => {
      const customers = state.data
        .filter(row => row.email)
        .map(row => ({ shopRef: row.id, fullName: row.name, email: row.email.toLowerCase() }));
      return { ...state, customers };
    });
  - |
    each(
      $.customers,
      post('/customers', {
        external_id: $.data.shopRef,
        name: $.data.fullName,
        email: $.data.email,
      })
    );
drift:
  - { kind: key, job: 1, from: '$.customers,', to: '$.shopCustomers,' }
  - { kind: field, job: 1, from: $.data.fullName, to: $.data.name }
  - kind: stale
    job: 1
    from: "each(\n  $.customers,"
    to: "get('/health');\neach(\n  $.data,"
    lines_down: 4
