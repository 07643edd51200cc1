name: Web shop order fulfilment
jobs:
  verify-order:
    name: Verify order
    adaptor: "@openfn/language-common@latest"
    body: |
      function need(obj, names, label) {
        names.forEach(name => {
          if (obj[name] == null) throw new Error(`${label} has no ${name}`);
        });
      }

      fn(state => {
        const order = state.data;
        need(order, ['order_number', 'email', 'total_price', 'line_items', 'shipping_address'], 'Order');
        need(order.shipping_address, ['address1', 'city', 'zip'], 'Address');
        order.line_items.forEach(item => need(item, ['sku', 'quantity', 'price'], 'Line'));
        return { ...state, order, shop: state.request.headers['x-shop-domain'] };
      });
  reserve-stock:
    name: Reserve stock
    adaptor: "@openfn/language-http@latest"
    body: |
      each(
        '$.order.line_items[*]',
        post('/wms/reservations', {
          itemCode: $.data.sku,
          qty: $.data.quantity,
          reference: $.order.order_number,
          warehouse: $.defaultWarehouse ?? 'MAIN',
        })
      );
  book-courier:
    name: Book the courier
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/shipments', state => {
        const address = state.order.shipping_address;
        return {
          street: [address.address1, address.address2].filter(Boolean).join(', '),
          town: address.city,
          postcode: address.zip,
          declaredValue: Number(state.order.total_price),
          instructions: state.order.note,
        };
      }).then(state => {
        state.booking = state.data;
        return state;
      });
  book-sale:
    name: Book the sale
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      upsertMany('sales_lines', 'line_key', state =>
        state.order.line_items.map(line => ({
          line_key: `${state.order.order_number}-${line.sku}`,
          shop: state.shop,
          amount: line.quantity * Number(line.price),
          discount: line.total_discount || 0,
          shipment_id: state.booking.id,
        }))
      );
  confirm-to-buyer:
    name: Confirm to the buyer
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'orders@shop.example.com',
        to: $.order.email,
        subject: `Order ${$.order.order_number} is on its way`,
        text: `Follow your parcel at ${$.booking.tracking_url}`,
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->verify-order: { source_trigger: webhook, target_job: verify-order, condition_type: always }
  verify-order->reserve-stock: { source_job: verify-order, target_job: reserve-stock, condition_type: on_job_success }
  reserve-stock->book-courier: { source_job: reserve-stock, target_job: book-courier, condition_type: on_job_success }
  book-courier->book-sale: { source_job: book-courier, target_job: book-sale, condition_type: on_job_success }
  book-sale->confirm-to-buyer: { source_job: book-sale, target_job: confirm-to-buyer, condition_type: on_job_success }
