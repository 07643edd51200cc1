//! pyproject.toml, Pipfile, requirements files, setup.py, setup.cfg and conda environments.

use serde_json::Value;

use super::syntax::{self, entries, items, keys, text};
use super::tokens::{Comments, Token, tails, tokens_without_lines};
use super::{Folder, Framework, Manifest, PackageManager, Parsed, Role};

const FRAMEWORKS: &[(&str, Framework)] =
    &[("django", Framework::Django), ("fastapi", Framework::Fastapi), ("flask", Framework::Flask)];

pub(super) fn pyproject(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let toml = syntax::toml(source)?;
    let (project, tool) = (&toml["project"], &toml["tool"]);
    let poetry = &tool["poetry"];
    manifest.name = text(&project["name"]).or_else(|| text(&poetry["name"]));
    manifest.description = text(&project["description"]).or_else(|| text(&poetry["description"]));

    add_list(manifest, &project["dependencies"], false);
    add_table(manifest, &poetry["dependencies"], false);
    add_table(manifest, &poetry["dev-dependencies"], true);
    add_list(manifest, &tool["uv"]["dev-dependencies"], true);
    for (_, group) in entries(&poetry["group"]) {
        add_table(manifest, &group["dependencies"], true);
    }
    let groups =
        entries(&project["optional-dependencies"]).chain(entries(&toml["dependency-groups"]));
    groups.for_each(|(_, list)| add_list(manifest, list, true));

    let managers = [
        ("poetry", PackageManager::Poetry),
        ("uv", PackageManager::Uv),
        ("pdm", PackageManager::Pdm),
    ];
    manifest.package_manager =
        managers.iter().find(|(name, _)| tool[name].is_object()).map(|m| m.1);
    manifest.pick_framework(FRAMEWORKS);
    if manifest.framework == Framework::Python && tool["uv"]["workspace"].is_object() {
        manifest.role = Role::Workspace;
    } else if project.is_null() && poetry.is_null() {
        manifest.role = Role::Tooling;
    }
    Ok(())
}

pub(super) fn pipfile(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let toml = syntax::toml(source)?;
    add_table(manifest, &toml["packages"], false);
    add_table(manifest, &toml["dev-packages"], true);
    manifest.package_manager = Some(PackageManager::Pipenv);
    manifest.pick_framework(FRAMEWORKS);
    Ok(())
}

pub(super) fn requirements(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let file = manifest.path.rsplit('/').next().unwrap_or_default();
    let dev = ["dev", "test", "lint", "docs"].iter().any(|word| file.contains(word));
    direct_requirements(source).for_each(|line| add(manifest, line, dev));
    manifest.pick_framework(FRAMEWORKS);
    if dev && manifest.framework == Framework::Python {
        manifest.role = Role::Tooling;
    }
    Ok(())
}

/// A compiled list also pins what its packages need, and says after each which asked for it: `# via celery`,
/// or for a direct one, `# via -r requirements.in` or `# via shop (pyproject.toml)`.
fn direct_requirements(source: &str) -> impl Iterator<Item = &str> {
    let mut entries: Vec<(&str, String)> = Vec::new();
    for line in source.lines() {
        let comment = line.split_once('#').map_or("", |(_, comment)| comment);
        match entries.last_mut() {
            _ if package_name(line).is_some() => entries.push((line, comment.to_owned())),
            Some((_, comments)) if line.starts_with([' ', '\t']) => comments.push_str(comment),
            _ => {}
        }
    }
    let is_direct = |comments: &str| {
        !comments.trim_start().starts_with("via ")
            || comments.contains(" -r ")
            || comments.contains('(')
    };
    // Some tools name the project as they would any package, and then nothing can be told apart.
    let can_tell = entries.iter().any(|(_, comments)| is_direct(comments));
    entries
        .into_iter()
        .filter(move |(_, comments)| !can_tell || is_direct(comments))
        .map(|(line, _)| line)
}

pub(super) fn setup_py(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let tokens = tokens_without_lines(source, Comments::Hash);
    // Many a module is called `setup` and declares no package.
    if !tokens.contains(&Token::Word("setuptools")) && !tokens.contains(&Token::Word("distutils")) {
        manifest.framework = Framework::Unknown;
        return Ok(());
    }
    for tail in tails(&tokens) {
        if let [Token::Word(name), Token::Symbol('='), Token::Symbol('['), list @ ..] = tail
            && name.to_lowercase().contains("require")
        {
            let dev = name.contains("test") || name.contains("setup");
            for token in list {
                match token {
                    Token::Text(requirement) => add(manifest, requirement, dev),
                    Token::Symbol(',') => {}
                    _ => break,
                }
            }
        }
    }
    manifest.pick_framework(FRAMEWORKS);
    Ok(())
}

pub(super) fn setup_cfg(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let mut lines = source.lines().skip_while(|line| !line.starts_with("install_requires"));
    let first = lines.next().and_then(|line| line.split_once('=')).map(|(_, value)| value);
    let more = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
    first.into_iter().chain(more).for_each(|line| add(manifest, line, false));
    manifest.pick_framework(FRAMEWORKS);
    if manifest.dependencies.is_empty() {
        manifest.framework = Framework::Unknown;
    }
    Ok(())
}

pub(super) fn conda_environment(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let yaml = syntax::yaml(source)?;
    for entry in items(&yaml["dependencies"]) {
        if let Some(package) = entry.as_str() {
            add(manifest, package.rsplit("::").next().unwrap_or(package), false);
        }
        add_list(manifest, &entry["pip"], false);
    }
    manifest.package_manager = Some(PackageManager::Conda);
    manifest.pick_framework(FRAMEWORKS);
    if !yaml["dependencies"].is_array() {
        manifest.framework = Framework::Unknown;
    }
    Ok(())
}

fn add_list(manifest: &mut Manifest, list: &Value, dev: bool) {
    items(list).filter_map(Value::as_str).for_each(|requirement| add(manifest, requirement, dev));
}

fn add_table(manifest: &mut Manifest, table: &Value, dev: bool) {
    keys(table).for_each(|name| add(manifest, name, dev));
}

fn add(manifest: &mut Manifest, requirement: &str, dev: bool) {
    if let Some(name) = package_name(requirement).filter(|name| name != "python") {
        manifest.add(name, dev);
    }
}

/// The package that a requirement asks for, in the normal form of PEP 503. An option, a comment, a
/// path or a bare URL asks for none.
fn package_name(requirement: &str) -> Option<String> {
    let requirement = requirement.trim();
    if requirement.starts_with('#') {
        return None;
    }
    let requirement = requirement.split_once("#egg=").map_or(requirement, |(_, egg)| egg);
    let is_name_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let (name, rest) =
        requirement.split_at(requirement.find(|c| !is_name_part(c)).unwrap_or(requirement.len()));
    (name.starts_with(|c: char| c.is_ascii_alphanumeric()) && !rest.starts_with([':', '+', '/']))
        .then(|| name.to_ascii_lowercase().replace(['_', '.'], "-"))
}
