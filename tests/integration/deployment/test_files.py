import json
import shutil
from fnmatch import fnmatch
from pathlib import Path

import bcrypt
import pytest
import yaml
from cryptography import x509

from precedentes.deployment.files import write_deployment
from precedentes.local.installer import OPENSEARCH_VERSION
from precedentes_core.errors import Conflict
from precedentes_core.settings import Settings

WITHOUT_IMPORTER = pytest.mark.skipif(
    "dashboards_url" not in Settings.model_fields, reason="`precedentes dashboards import` does not exist yet"
)
APP_SERVICES = ("api", "worker", pytest.param("dashboards-import", marks=WITHOUT_IMPORTER))


def load_yaml(path):
    return yaml.safe_load(path.read_text())


def test_secrets_are_closed_to_other_users_and_to_git(deploy):
    assert deploy.stat().st_mode & 0o777 == 0o700
    assert (deploy / ".gitignore").read_text() == "*\n"


def test_each_deployment_has_its_own_passwords_and_keeps_them(deploy, tmp_path):
    write_deployment(tmp_path / "other")
    passwords, other_passwords = (
        load_yaml(directory / "passwords.json") for directory in (deploy, tmp_path / "other")
    )
    assert set(passwords.values()) & set(other_passwords.values()) == {passwords["format"]}

    copy = shutil.copytree(deploy, tmp_path / "copy")
    write_deployment(copy)
    assert (copy / "ca.pem").read_bytes() == (deploy / "ca.pem").read_bytes()
    write_deployment(copy, renew_certificates=True)
    assert (copy / "ca.pem").read_bytes() != (deploy / "ca.pem").read_bytes()
    assert load_yaml(copy / "passwords.json") == passwords


def test_a_directory_with_unrelated_files_is_refused(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(Conflict, match="holds other files"):
        write_deployment(tmp_path)


def test_opensearch_trusts_the_names_on_its_certificates(deploy):
    node = load_yaml(deploy / "opensearch/opensearch.yml")
    for name, setting in (("node", "nodes_dn"), ("admin", "authcz.admin_dn")):
        pem = (deploy / f"opensearch/certificates/{name}.pem").read_bytes()
        assert node[f"plugins.security.{setting}"] == [
            x509.load_pem_x509_certificate(pem).subject.rfc4514_string()
        ]
    files = [value for key, value in node.items() if key.endswith("_filepath")]
    assert len(files) == 6 and all((deploy / "opensearch" / file).is_file() for file in files)


def test_every_account_is_one_of_ours_with_the_password_its_service_was_given(deploy, compose):
    dashboards = load_yaml(deploy / "dashboards/opensearch_dashboards.yml")
    importer = compose["dashboards-import"]["environment"]
    logins = {
        "admin": load_yaml(deploy / "passwords.json")["admin"],
        dashboards["opensearch.username"]: dashboards["opensearch.password"],
        importer["PRECEDENTES_OPENSEARCH_USER"]: importer["PRECEDENTES_OPENSEARCH_PASSWORD"],
        importer["PRECEDENTES_DASHBOARDS_USER"]: importer["PRECEDENTES_DASHBOARDS_PASSWORD"],
    }
    accounts = load_yaml(deploy / "opensearch/security/internal_users.yml")
    mappings = load_yaml(deploy / "opensearch/security/roles_mapping.yml")
    assert set(accounts) - {"_meta"} == set(logins)
    assert {user for mapping in mappings.values() for user in mapping.get("users", [])} == set(logins)
    assert all(
        bcrypt.checkpw(secret.encode(), accounts[user]["hash"].encode()) for user, secret in logins.items()
    )
    assert compose["opensearch"]["environment"]["DISABLE_INSTALL_DEMO_CONFIG"] == "true"


def test_only_the_page_and_dashboards_are_published_and_on_loopback(compose):
    published = {
        name: [port["host_ip"] for port in service_config["ports"]]
        for name, service_config in compose.items()
        if "ports" in service_config
    }
    assert published == {"api": ["127.0.0.1"], "dashboards": ["127.0.0.1"]}
    assert "container_name" not in compose["worker"]  # which would forbid --scale


def test_images_match_the_tested_opensearch(compose):
    assert {compose[name]["image"].split(":")[1] for name in ("opensearch", "dashboards")} == {
        OPENSEARCH_VERSION
    }


def test_every_mounted_file_exists_and_a_containers_user_can_read_it(compose):
    mounts = [
        Path(m["source"])
        for service_config in compose.values()
        for m in service_config["volumes"]
        if m["type"] == "bind"
    ]
    assert mounts
    for mount in mounts:
        assert all(path.stat().st_mode & 0o004 for path in (mount, *mount.rglob("*")))


@pytest.mark.parametrize("service", APP_SERVICES)
def test_the_environment_holds_only_settings_that_exist(compose, service):
    values = {
        name.removeprefix("PRECEDENTES_").lower(): value
        for name, value in compose[service]["environment"].items()
        if name != "FORWARDED_ALLOW_IPS"  # uvicorn's own
    }
    assert set(values) <= set(Settings.model_fields)
    settings = Settings(_env_file=None, **values)
    assert str(settings.opensearch_ca) in {mount["target"] for mount in compose[service]["volumes"]}


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        *(
            (f"{collection}-{table}", True)
            for collection in ("default", "a-b")
            for table in ("infractions", "ledger", "related", "sanctions", "citations", "excerpts")
        ),
        *(
            (name, False)
            for name in (
                "catalog",
                "tokens",
                "audit",
                "jobs",
                "default-entries",
                "ledger-entries",
                "a-partitions",
            )
        ),
    ],
)
def test_staff_read_just_what_dashboards_shows_and_always_through_the_access_rule(deploy, name, shown):
    (permission,) = load_yaml(deploy / "opensearch/security/roles.yml")["precedentes_staff"][
        "index_permissions"
    ]
    assert any(fnmatch(f"precedentes-{name}", pattern) for pattern in permission["index_patterns"]) == shown
    assert permission["allowed_actions"] == ["read"]
    assert json.loads(permission["dls"].replace("${user.roles}", '"unit"'))
