//! What English words say of the data that they name.

/// Words that say nothing of which data is meant: `patientData` is `patient`.
pub(super) const FILLER: &str =
    "all array data detail entry info item list obj object payload record result row the";

/// Words that end the name of a setting, more often than of data that a job has made.
pub(super) const SETTING: &str = "code concept config constant credential cursor dataset date debug default element email endpoint \
    env flag header host id key limit location lookup map mapping mode name option param path period program rule run \
    secret setting since size table template threshold time token type unit url version zone";

/// Words that name where the last run stopped.
pub(super) const CURSOR: &str =
    "bookmark checkpoint cursor last latest offset previous since sync synced watermark";

/// Words that end the name of a number or a text.
pub(super) const PLAIN: &str = "count email id number phone token total url";

/// Words that do so after another word. Alone, they are often the name of a record. Salesforce ends
/// the name of a custom field with `c`.
pub(super) const VALUE: &str = "c date flag label name quantity text time title";

/// Words in the name of a field that a record may well lack.
pub(super) const OPTIONAL: &str = "additional alias alt alternate alternative attachment comment description detail \
    discount extra image instruction language locale memo meta metadata middle nickname note optional \
    other photo picture preferred previous remark secondary suffix tag";

/// Words in the name of a field that is checked for its own sake.
pub(super) const PRECONDITION: &str = "accepted active approved complete confirmed consent deleted error secret signature token valid version";

/// Fields that a database's reply has beside its rows, or in place of any.
pub(super) const RESULT_FIELDS: &str = "acknowledged affectedRows changedRows command completed created done \
    fieldCount fields info insertId insertedCount insertedId insertedIds matchedCount modifiedCount \
    nextRecordsUrl oid records recordset rowCount rowsAffected totalSize upsertedCount upsertedId";

/// Words in the name of a field that the sending system adds to every record.
pub(super) const SYSTEM: &str = "app case created device event form instance modified owner received \
    server source submission submitted updated user username";

/// Words that make a name sound like a setting wherever they stand in it.
pub(super) const CONFIGURING: &str = "admin api base currency dry locale max min recipient retry sender sheet \
    spreadsheet timeout timezone tolerance";

/// Keys that some adaptors put on the state.
pub(super) const ADAPTOR_KEYS: &str = "auth buffer drives queries result rowCount";

/// Fields that the reply of almost any system may have.
pub(super) const COMMON_FIELDS: &str = "body code count data entry error errors id identifier items link links message name \
    next ok page resourceType response result results rows status statusCode success total type url \
    uuid value values";

/// Words that are one letter from another word.
pub(super) const DISTINCT: &str = "altitude contract county height";

pub(super) fn listed(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// The usual spelling of a word, in as many words as it takes.
pub(super) fn spelled_out(word: &str) -> &str {
    match word {
        "of" | "the" | "is" | "has" => "",
        "acct" => "account",
        "addr" => "address",
        "amt" => "amount",
        "at" | "on" | "day" | "datetime" | "timestamp" | "dt" => "date",
        "birthdate" | "birthday" | "dob" | "dateofbirth" => "birth date",
        "born" => "birth",
        "died" => "death",
        "desc" => "description",
        "family" => "last",
        "firstname" | "forename" | "givenname" | "fname" => "first name",
        "fullname" => "full name",
        "gender" => "sex",
        "given" => "first",
        "lastname" | "surname" | "familyname" | "lname" => "last name",
        "laboratory" => "lab",
        "lat" => "latitude",
        "lng" | "lon" => "longitude",
        "mail" => "email",
        "msg" => "message",
        "nid" => "national id",
        "no" | "num" | "nr" => "number",
        "organisation" | "organization" => "org",
        "paid" => "payment",
        "phonenumber" => "phone number",
        "postcode" | "postalcode" | "zip" | "zipcode" => "postal code",
        "qty" => "quantity",
        "ref" => "reference",
        "tel" | "telephone" => "phone",
        "temp" => "temperature",
        word => word,
    }
}

/// The one word that stands for several which are often used for the same thing. A word that only
/// gives the form of a value, as `number` and `kg` do, stands for nothing.
pub(super) fn loosely(word: &str) -> &str {
    match word {
        "code" | "id" | "identifier" | "number" | "reference" | "uid" | "uuid" => "",
        "address" | "cm" | "full" | "kg" | "value" | "year" => "",
        "beneficiary" | "client" | "customer" | "individual" | "patient" => "person",
        "caregiver" | "carer" | "parent" => "guardian",
        "category" | "kind" => "type",
        "cause" => "reason",
        "cell" | "mobile" | "msisdn" => "phone",
        "clinic" | "hospital" | "site" => "facility",
        "comment" | "remark" => "note",
        "commodity" => "product",
        "cost" | "fee" => "price",
        "dosage" => "dose",
        "drug" | "medication" => "medicine",
        "employee" | "worker" => "staff",
        "encounter" => "visit",
        "learner" | "pupil" => "student",
        "outcome" => "status",
        "place" => "location",
        "specimen" => "sample",
        "submission" => "form",
        "time" => "date",
        "sum" | "total" => "amount",
        "town" => "city",
        word => word,
    }
}
