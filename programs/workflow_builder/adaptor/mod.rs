//! What an adaptor offers, from its own package: the operations that a job's author is shown and
//! held to, and what its credential needs.

mod declarations;
mod package;
mod reference;

use anyhow::{Context as _, Result};
use serde_json::Value;

use super::{Adaptor, Context, Design, Setting};
use crate::markdown::one_line;
use crate::spelling;
use declarations::Declared;
use package::Package;

/// The package whose helpers every adaptor passes on.
const COMMON: &str = "@openfn/language-common";

/// The adaptors of `design`, but for those whose package cannot be read. A build goes on without them.
pub(super) async fn read_all(cx: &Context, design: &Design) -> Vec<Adaptor> {
    let mut adaptors = Vec::new();
    for specifier in design.adaptors() {
        match read(cx, specifier).await {
            Ok(adaptor) => adaptors.push(adaptor),
            Err(cause) => cx.progress(one_line(&format!("{specifier} is not checked: {cause:#}"))),
        }
    }
    adaptors
}

async fn read(cx: &Context, specifier: &str) -> Result<Adaptor> {
    let package = Package::find(cx, specifier).await?;
    let version = package.version().context("its package.json has no version")?;
    let mut declared = declarations::read(&package)?;
    // Without the common package, a namespace that comes from it may have any member.
    if let Ok(common) = read_common(cx, &package).await {
        declared.add_members_from(&common);
    }
    Ok(Adaptor {
        specifier: specifier.to_owned(),
        version: one_line(&version),
        exports: declared.exports,
        reference: declared.reference,
        credential: package
            .json("configuration-schema.json")
            .map(|schema| credential(&schema))
            .unwrap_or_default(),
    })
}

/// The version of the common package that `package` depends on.
async fn read_common(cx: &Context, package: &Package) -> Result<Declared> {
    let manifest = package.json("package.json").unwrap_or_default();
    let version = manifest["dependencies"][COMMON].as_str().context("it is no dependency")?;
    declarations::read(&Package::find(cx, &format!("{COMMON}@{version}")).await?)
}

/// The fields that a credential's schema requires, and its address and login even where those are optional.
fn credential(schema: &Value) -> Vec<Setting> {
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let address = Some("baseUrl").filter(|name| {
        schema["properties"][name].is_object() && !required.clone().any(|it| it == *name)
    });
    let settings = address.into_iter().chain(required.clone()).map(|name| {
        let field = &schema["properties"][name];
        let description =
            field["description"].as_str().or(field["title"].as_str()).unwrap_or("Required");
        Setting { name: name.to_owned(), description: description.to_owned() }
    });
    let is_login = |name: &str, field: &Value| {
        name.eq_ignore_ascii_case("username")
            || (field["writeOnly"] == true && field["type"] == "string")
    };
    let fields = schema["properties"].as_object().into_iter().flatten();
    let optional = fields.filter(|(name, _)| !required.clone().any(|it| it == *name));
    let logins: Vec<&str> =
        optional.filter(|(name, field)| is_login(name, field)).map(|(name, _)| &**name).collect();
    let login = (!logins.is_empty()).then(|| Setting {
        name: logins.join(", "),
        description: "A login, if its system asks for one".to_owned(),
    });
    settings.chain(login).collect()
}

impl Adaptor {
    /// Its package, at the version that was read.
    pub(super) fn release(&self) -> String {
        let package =
            self.specifier.rsplit_once('@').map_or(&*self.specifier, |(package, _)| package);
        format!("{package}@{}", self.version)
    }

    /// What to tell a job that calls `name`, if the adaptor has no such thing.
    pub(super) fn lacks(&self, name: &str) -> Option<String> {
        let is_within = |outer: &str| {
            name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        // OpenFn gives `collections` to every job.
        if is_within("collections")
            || self.exports.iter().any(|it| it == "*" || is_within(it.trim_end_matches(".*")))
        {
            return None;
        }
        let exports = || self.exports.iter().map(String::as_str);
        let last = |path: &str| path.rsplit('.').next().map(str::to_owned);
        let nearest = exports()
            .find(|it| last(it) == last(name))
            .or_else(|| spelling::nearest(name, exports()));
        let hint = nearest.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
        Some(format!("{} has no `{name}`, and the job does not declare one{hint}", self.release()))
    }
}
