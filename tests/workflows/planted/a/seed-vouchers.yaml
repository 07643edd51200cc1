name: Farmer enrolment and seed vouchers
jobs:
  map-enrolment:
    name: Map the Kobo enrolment
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const body = state.data;
        const [lat, lon] = (body.homestead_gps || '0 0').split(' ').map(Number);

        const farmer = {
          code: `F-${body._id}`,
          fullName: `${body['bio/first']} ${body['bio/last']}`,
          mobile: body['bio/tel'],
          cooperative: body.coop_name,
          location: { ward: body.ward, lat, lon },
        };
        const plots = (body.plot_repeat || []).map((p, i) => ({
          plotNo: i + 1,
          crop: p['plot_repeat/main_crop'],
          hectares: Number(p['plot_repeat/acres']) * 0.4047,
        }));

        return { data: { farmer, plots } };
      });
  save-farmer:
    name: Save the farmer and plots
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      // the upserts overwrite state.data, so keep what we need
      fn(state => {
        state.farmer = state.data.farmer;
        state.plots = state.data.plots;
        return state;
      });

      upsert('farmer', 'farmer_code', {
        farmer_code: $.farmer.code,
        name: $.farmer.fullName,
        phone: $.farmer.mobile,
        coop: $.farmer.cooperative,
        ward: $.farmer.location.ward,
        latitude: $.farmer.location.lat,
        longitude: $.farmer.location.lon,
      });

      upsertMany('plot', 'plot_key', state =>
        state.plots.map(plot => ({
          plot_key: `${state.farmer.code}-${plot.plotNo}`,
          crop: plot.crop,
          area_ha: plot.hectares,
        }))
      );
  issue-voucher:
    name: Issue the voucher
    adaptor: "@openfn/language-http@latest"
    body: |
      const KG_PER_HA = { maize: 25, sorghum: 10, beans: 60 };

      fn(state => {
        let kg = 0;
        state.plots.forEach(p => {
          kg += (KG_PER_HA[p.crop] || 0) * p.hectares;
        });
        state.seedKg = Math.min(Math.round(kg), 100);
        return state;
      });

      post('/vouchers', { beneficiary: $.farmer.code, units: $.seedKg, product: 'SEED' }).then(
        ({ data, ...rest }) => ({
          ...rest,
          voucher: { pin: data.redemption_code, expires: data.valid_until },
        })
      );
  text-farmer:
    name: Text the voucher to the farmer
    adaptor: "@openfn/language-twilio@latest"
    body: |
      sendSMS({
        from: 'AGRI',
        to: $.farmer.mobile,
        body: `Voucher ${$.voucher.pin} is good for ${$.seedKg} kg of seed until ${$.voucher.expires}.`,
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->map-enrolment: { source_trigger: webhook, target_job: map-enrolment, condition_type: always }
  map-enrolment->save-farmer: { source_job: map-enrolment, target_job: save-farmer, condition_type: on_job_success }
  save-farmer->issue-voucher: { source_job: save-farmer, target_job: issue-voucher, condition_type: on_job_success }
  issue-voucher->text-farmer: { source_job: issue-voucher, target_job: text-farmer, condition_type: on_job_success }
