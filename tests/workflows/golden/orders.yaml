request: |
  Our web shop posts each order to a webhook, as JSON with orderNo, email, fullName, cardNumber, country and lines (each with sku and qty).
  Build eight steps.
  1. Validate the order. It needs an orderNo, an email and at least one line.
  2. Look the customer up in the CRM with GET /customers?email=. The reply is a list of customers, each with an id.
  3. If there is no such customer, POST them to /customers in the CRM, as name and email. The reply has the new id.
  4. Otherwise PUT their name to /customers/{id}.
  5. Then, either way, POST the order to /invoices in the billing system, as customer (the CRM's id), reference and items. The reply has invoiceNo.
  6. POST the lines to /shipments at the warehouse, with the invoice number and our depot's code. Map the country GB to domestic and any other to export, as service.
  7. POST a confirmation to /messages at the mail service, with to and text.
  8. If any of the steps 1 to 7 fails, POST the order number and the error to /alerts at the help desk.
  Never send or log the card number.
design:
  name: Shop orders
  summary: "Invoices, ships and confirms each order, and tells the help desk of any failure. Assumed: the warehouse takes invoiceNo, depot, service and lines, and the help desk orderNo and error."
  steps:
    - id: validate
      name: Validate
      adaptor: "@openfn/language-common@latest"
      goal: "Refuse an incomplete order, and store a good one."
      reads: []
      must: []
      never: []
      verbatim:
        - "Our web shop posts each order to a webhook, as JSON with orderNo, email, fullName, cardNumber, country and lines (each with sku and qty)."
        - "Validate the order. It needs an orderNo, an email and at least one line."
        - Never send or log the card number.
    - id: find-customer
      name: Find customer
      adaptor: "@openfn/language-http@latest"
      after: { step: validate, on: success }
      goal: Learn whether the CRM knows the customer.
      reads: [order]
      must: []
      never: []
      verbatim:
        - "Look the customer up in the CRM with GET /customers?email=. The reply is a list of customers, each with an id."
    - id: create-customer
      name: Create customer
      adaptor: "@openfn/language-http@latest"
      after: { step: find-customer, on: success, condition: "state.knownId === null" }
      goal: Add the customer to the CRM.
      reads: [order]
      must: []
      never: []
      verbatim:
        - "If there is no such customer, POST them to /customers in the CRM, as name and email. The reply has the new id."
    - id: update-customer
      name: Update customer
      adaptor: "@openfn/language-http@latest"
      after: { step: find-customer, on: success, condition: "state.knownId !== null" }
      goal: Bring the customer's name up to date.
      reads: [order, knownId]
      must: []
      never: []
      verbatim: ["Otherwise PUT their name to /customers/{id}."]
    - id: invoice
      name: Invoice
      adaptor: "@openfn/language-http@latest"
      after: { step: create-customer, on: success }
      also_after: [{ step: update-customer, on: success }]
      goal: Have the order invoiced.
      reads: [order, lines, customerId]
      must: []
      never: []
      verbatim:
        - "Then, either way, POST the order to /invoices in the billing system, as customer (the CRM's id), reference and items. The reply has invoiceNo."
    - id: ship
      name: Ship
      adaptor: "@openfn/language-http@latest"
      after: { step: invoice, on: success }
      goal: Have the order shipped.
      reads: [order, lines, invoiceNo]
      must: []
      never: []
      verbatim:
        - "POST the lines to /shipments at the warehouse, with the invoice number and our depot's code. Map the country GB to domestic and any other to export, as service."
      settings: [{ name: depotCode, description: The code of the shop's depot. }]
    - id: confirm
      name: Confirm
      adaptor: "@openfn/language-http@latest"
      after: { step: ship, on: success }
      goal: Tell the customer that the order is on its way.
      reads: [order]
      must: []
      never: []
      verbatim: ["POST a confirmation to /messages at the mail service, with to and text."]
    - id: alert
      name: Alert
      adaptor: "@openfn/language-http@latest"
      after: { step: validate, on: failure }
      also_after:
        - { step: find-customer, on: failure }
        - { step: create-customer, on: failure }
        - { step: update-customer, on: failure }
        - { step: invoice, on: failure }
        - { step: ship, on: failure }
        - { step: confirm, on: failure }
      goal: "Tell the help desk which order failed, and why."
      reads: [order]
      must: []
      never: []
      verbatim:
        - "If any of the steps 1 to 7 fails, POST the order number and the error to /alerts at the help desk."
        - Never send or log the card number.
  contracts:
    - key: order
      owner: validate
      holds: record
      description: The valid order.
      fields:
        - { name: orderNo, description: The shop's number., codes: [] }
        - { name: email, description: The customer's address., codes: [] }
        - { name: fullName, description: The customer's name., codes: [] }
        - { name: country, description: Two letters., codes: [] }
    - key: lines
      owner: validate
      holds: list
      description: What was ordered.
      fields:
        - { name: sku, description: The article., codes: [] }
        - { name: qty, description: How many., codes: [] }
    - key: knownId
      owner: find-customer
      holds: value
      description: "The CRM's id, or null if it has no such customer."
      fields: []
    - key: customerId
      owner: create-customer
      other_owners: [update-customer]
      holds: value
      description: The CRM's id.
      fields: []
    - key: invoiceNo
      owner: invoice
      holds: value
      description: The invoice's number.
      fields: []
jobs:
  - |
    fn(state => {
      const { orderNo, email, fullName, country, lines } = state.data;
      if (!orderNo || !email || !lines?.length) throw new Error('The order is incomplete');
      return {
        ...state,
        order: { orderNo, email, fullName, country },
        lines: lines.map(({ sku, qty }) => ({ sku, qty })),
      };
    });
  - |
    get('/customers', state => ({ query: { email: state.order.email } }));

    fn(state => ({ ...state, knownId: state.data[0]?.id ?? null }));
  - |
    post('/customers', state => ({ name: state.order.fullName, email: state.order.email }));

    fn(state => ({ ...state, customerId: state.data.id }));
  - |
    put(state => `/customers/${state.knownId}`, state => ({ name: state.order.fullName }));

    fn(state => ({ ...state, customerId: state.knownId }));
  - |
    post('/invoices', state => ({ customer: state.customerId, reference: state.order.orderNo, items: state.lines }));

    fn(state => ({ ...state, invoiceNo: state.data.invoiceNo }));
  - |
    post('/shipments', state => ({
      invoiceNo: state.invoiceNo,
      depot: state.configuration.depotCode,
      service: state.order.country === 'GB' ? 'domestic' : 'export',
      lines: state.lines,
    }));
  - |
    post('/messages', ({ order }) => ({ to: order.email, text: `Your order ${order.orderNo} is on its way.` }));
  - |
    post('/alerts', state => ({
      orderNo: state.order?.orderNo ?? state.data?.orderNo,
      error: Object.values(state.errors ?? {}).map(error => error.message).join('; '),
    }));
drift: []
