name: Warehouse goods receipt
jobs:
  shape-receipt:
    name: Shape the receipt
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const raw = state.data;
        state.receipt = {
          grn: raw.GRN_NO,
          poNumber: raw.PO_REF.trim(),
          supplier: { code: raw.VENDOR_ID, name: raw.VENDOR_NAME },
          receivedOn: raw.POSTING_DATE.slice(0, 10),
          lines: raw.ITEMS.map(i => ({
            sku: i.MATERIAL,
            batch: i.LOT || null,
            received: Number(i.QTY),
          })),
        };
        return state;
      });
  compare-with-po:
    name: Compare with the purchase order
    adaptor: "@openfn/language-http@latest"
    body: |
      get(`/purchase-orders/${$.receipt.poNumber}`);

      fn(state => {
        const po = state.data;
        const shortages = [];
        state.receipt.lines.forEach(line => {
          const ordered = po.items.find(item => item.product_code === line.sku)?.quantity ?? 0;
          if (ordered - line.received > (state.tolerance || 0)) {
            shortages.push({ sku: line.sku, shortBy: ordered - line.received });
          }
        });
        return { ...state, shortages, buyerEmail: po.buyer.email };
      });
  post-to-ledger:
    name: Post to the stock ledger
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      insertMany('stock_movements', ({ receipt }) =>
        receipt.lines.map(l => ({
          document_no: receipt.grn,
          vendor_code: receipt.supplier.code,
          item_code: l.sku,
          lot_number: l.batch,
          quantity: l.received,
          moved_on: receipt.receivedOn,
        }))
      );
  alert-buyer:
    name: Alert the buyer
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'stores@depot.example.org',
        to: $.buyerEmail,
        subject: `Short delivery from ${$.receipt.supplier.name}`,
        text: $.shortages.map(s => `${s.sku}: ${s.shortBy} short`).join('\n'),
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->shape-receipt: { source_trigger: webhook, target_job: shape-receipt, condition_type: always }
  shape-receipt->compare-with-po: { source_job: shape-receipt, target_job: compare-with-po, condition_type: on_job_success }
  compare-with-po->post-to-ledger: { source_job: compare-with-po, target_job: post-to-ledger, condition_type: on_job_success }
  post-to-ledger->alert-buyer: { source_job: post-to-ledger, target_job: alert-buyer, condition_type: js_expression, condition_expression: "!state.errors && state.shortages.length > 0" }
