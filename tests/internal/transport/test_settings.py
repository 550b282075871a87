"""`.env` as people really save and type it."""

import pytest
from support import KEY, ROOT, ask, completion, loopback, says

from course_lib import connect, watch
from course_lib._internal.backends.practice import serve
from course_lib._internal.transport import settings
from course_lib._internal.transport.settings import setting


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    for name in ("COURSE_MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name)
    (tmp_path / "course" / "notebooks").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "course" / "notebooks")
    monkeypatch.setattr(settings, "kernel_shell", lambda: True)
    return tmp_path / "course" / ".env"


@pytest.mark.parametrize("name", [".env", ".env.txt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_env_as_notepad_saves_it_goes_live(env_file, name, encoding, capsys):
    with loopback(lambda path, body, _: serve(path, body)) as url:
        env_file.with_name(name).write_bytes(f'COURSE_MODEL = "tiny" \r\nOPENAI_BASE_URL={url}\r\n'.encode(encoding))
        client, model = connect()
        with watch(client) as run:
            assert ask(client).choices[0].message.tool_calls
    assert (model, run.backend) == ("tiny", "live model: tiny at 127.0.0.1")
    assert f"{name}, which sets COURSE_MODEL and OPENAI_BASE_URL." in capsys.readouterr().out


def test_the_environment_wins_and_the_example_is_offline(env_file, monkeypatch):
    env_file.write_bytes((ROOT / ".env.example").read_bytes())
    assert setting("COURSE_MODEL") == ""
    env_file.write_text("COURSE_MODEL=tiny")
    monkeypatch.setenv("COURSE_MODEL", "practice")
    assert connect()[1] == "practice"


@pytest.mark.parametrize(
    ("exported", "in_file", "expected"),
    [
        ({"KEY": "exported"}, {"URL": "here", "KEY": "saved"}, "saved"),
        ({"KEY": "exported"}, {"URL": "here"}, "no-key"),
        ({"KEY": "exported"}, {"URL": "here", "KEY": "${OPENAI_API_KEY}"}, "exported"),
        ({"KEY": "exported", "URL": "here"}, {"URL": "here", "KEY": "saved"}, "exported"),
        ({"URL": "here"}, {"URL": "here", "KEY": "saved"}, "saved"),
        ({"URL": "here"}, {"KEY": "saved"}, "no-key"),
        ({"URL": "here"}, {"URL": "another", "KEY": "saved"}, "no-key"),
        ({"KEY": "exported"}, {"URL": "another", "KEY": "saved"}, "no-key"),
    ],
)
def test_a_key_goes_only_to_the_server_that_is_set_with_it(exported, in_file, expected, env_file, monkeypatch):
    names = {"KEY": "OPENAI_API_KEY", "URL": "OPENAI_BASE_URL"}
    with (
        loopback(lambda _, __, headers: (200, completion(says(headers["authorization"])))) as url,
        loopback(None) as another,
    ):
        urls = {"here": url, "another": another}
        for name, value in exported.items():
            monkeypatch.setenv(names[name], urls.get(value, value))
        lines = [f"{names[name]}={urls.get(value, value)}\n" for name, value in in_file.items()]
        env_file.write_text("".join(lines), encoding="utf-8")
        client, _ = connect("m", base_url=url)
        assert ask(client).choices[0].message.content == f"Bearer {expected}"


@pytest.mark.parametrize("is_exported", [True, False])
def test_the_account_and_the_custom_headers_follow_the_keys_rule(is_exported, env_file, monkeypatch):
    names = ("openai-organization", "openai-project", "x-team", "authorization")

    def echo(_path, _body, headers):
        return 200, completion(says(" ".join(headers.get(name, "-") for name in names)))

    def seen_by(client):
        return ask(client).choices[0].message.content

    with loopback(echo) as own, loopback(echo) as other:
        secrets = {
            "OPENAI_BASE_URL": own,
            "OPENAI_ORG_ID": "org",
            "OPENAI_PROJECT_ID": "project",
            "OPENAI_ADMIN_KEY": "admin",
            "OPENAI_CUSTOM_HEADERS": "X-Team: red\nAuthorization: gateway",
        }
        for name, value in secrets.items() if is_exported else ():
            monkeypatch.setenv(name, value)
        if not is_exported:
            settings.write_settings(env_file, secrets)
        assert seen_by(connect("m", base_url=own)[0].with_options(timeout=9)) == "org project red gateway"
        client, _ = connect("m", base_url=other, api_key="mine")
        assert seen_by(client) == seen_by(client.with_options(timeout=9)) == "- - - Bearer mine"
        assert client.admin_api_key is None
        chosen = client.with_options(organization="two", default_headers={"X-Team": "blue"})
        assert seen_by(chosen) == "two - blue Bearer mine"


def test_a_file_further_up_does_not_hide_the_courses_own(env_file):
    (env_file.parent.parent / ".env").write_text("DATABASE=other\n")
    env_file.with_name(".env.txt").write_text("COURSE_MODEL=tiny\n")
    assert setting("COURSE_MODEL") == "tiny"


def test_an_untouched_copy_does_not_hide_the_edited_one(env_file):
    env_file.write_bytes((ROOT / ".env.example").read_bytes())
    env_file.with_name(".env.txt").write_text("COURSE_MODEL=tiny\n")
    assert setting("COURSE_MODEL") == "tiny"


def test_a_file_with_a_key_and_no_model_says_what_is_missing(env_file, capsys):
    env_file.write_text(f"# COURSE_MODEL=tiny\nOPENAI_API_KEY={KEY}\n")
    assert connect()[1] == "practice"
    said = capsys.readouterr().out
    assert "which sets OPENAI_API_KEY. To choose a model it needs a line COURSE_MODEL" in said
    assert KEY not in said


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("COURSE_MODEL=tiny\r\n".encode("utf-16-le"), "PowerShell"),
        (b"set COURSE_MODEL=tiny", "no `set`"),
        (b'$env:COURSE_MODEL="tiny"', "no `set` or `\\$env:`"),
        (b'"COURSE_MODEL=tiny"', "NAME=value"),
        (b"COURSE_MODEL: tiny", "NAME=value"),
        (b'COURSE_MODEL="tiny', "close any quote"),
        (KEY.encode(), "NAME=value"),
        (f"COURSE_MODEL=tinyOPENAI_API_KEY={KEY}".encode(), "two settings"),
    ],
)
def test_a_line_that_is_not_understood_is_named_and_never_quoted(env_file, line, words, capsys):
    env_file.write_bytes(b"# My settings\n\n" + line)
    with pytest.warns(UserWarning, match=rf"\.env, line 3, was not understood: .*{words}") as warnings:
        assert connect()[1] == "practice"
    assert KEY not in "".join([*capsys.readouterr(), *(str(warning.message) for warning in warnings)])


def test_env_in_utf_16_is_named(env_file):
    env_file.write_text(f"OPENAI_API_KEY={KEY}", encoding="utf-16")
    with pytest.raises(ValueError, match="choose UTF-8"):
        connect()
