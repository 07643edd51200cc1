name: Farmer registration and seed voucher
jobs:
  map-farmer:
    name: Map the Kobo form
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const f = state.data;
        const [lat, lon] = (f['farm/gps'] || '').split(' ').map(Number);

        state.farmer = {
          nationalId: f['identity/id_number'],
          fullName: `${f['identity/first']} ${f['identity/last']}`.trim(),
          gender: f['identity/sex'] === '2' ? 'Female' : 'Male',
          mobile: f['contact/tel'] || f['contact/alt_tel'],
          plot: {
            hectares: Number(f['farm/acres']) * 0.4047,
            mainCrop: f['farm/crop'],
            location: { lat, lon },
          },
        };

        if (!state.farmer.nationalId) throw new Error(`Submission ${f._id} has no ID number`);
        return state;
      });
  look-up-zone:
    name: Look up the growing zone
    adaptor: "@openfn/language-http@latest"
    body: |
      get('/zones/lookup', {
        query: { latitude: $.farmer.plot.location.lat, longitude: $.farmer.plot.location.lon },
      });

      fn(state => {
        state.farmer.zone = state.data.zone_name;
        state.seedRate = state.data.seed_kg_per_ha?.[state.farmer.plot.mainCrop] ?? 25;
        return state;
      });
  save-farmer:
    name: Save the farmer
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      upsert(
        'Farmer__c',
        'National_ID__c',
        fields(
          field('National_ID__c', state => state.farmer.nationalId),
          field('Name', state => state.farmer.fullName),
          field('Sex__c', state => state.farmer.gender),
          field('Phone__c', state => state.farmer.mobile),
          field('Crop__c', state => state.farmer.plot.mainCrop),
          field('Growing_Zone__c', state => state.farmer.zone)
        )
      );
  issue-voucher:
    name: Issue a seed voucher
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/vouchers', ({ farmer, seedRate }) => ({
        holder: farmer.nationalId,
        product: `${farmer.plot.mainCrop}-seed`,
        quantity: Math.ceil(Math.min(farmer.plot.hectares, 2) * seedRate),
      })).then(state => {
        const { voucher_code, valid_until, quantity } = state.data;
        state.voucher = { code: voucher_code, expires: valid_until, kg: quantity };
        return state;
      });
  text-voucher:
    name: Text the voucher
    adaptor: "@openfn/language-twilio@latest"
    body: |
      fnIf(
        $.farmer.mobile,
        sendSMS({
          from: 'AgriHub',
          to: $.farmer.mobile,
          body: `Show code ${$.voucher.code} to your dealer before ${$.voucher.expires} to collect ${$.voucher.kg} kg of seed.`,
        })
      );
triggers:
  webhook: { type: webhook }
edges:
  webhook->map-farmer: { source_trigger: webhook, target_job: map-farmer, condition_type: always }
  map-farmer->look-up-zone: { source_job: map-farmer, target_job: look-up-zone, condition_type: on_job_success }
  look-up-zone->save-farmer: { source_job: look-up-zone, target_job: save-farmer, condition_type: on_job_success }
  save-farmer->issue-voucher: { source_job: save-farmer, target_job: issue-voucher, condition_type: on_job_success }
  issue-voucher->text-voucher: { source_job: issue-voucher, target_job: text-voucher, condition_type: on_job_success }
