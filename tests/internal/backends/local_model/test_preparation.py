"""From nothing to a model that is ready, with everything that can go wrong on the way."""

import errno
import json
import os
import shutil
import socket
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from support import python, user

from course_lib import CheckFailed, check, connect
from course_lib._internal.backends.local import conversion, preparation, program, weights
from course_lib._internal.backends.local.__main__ import main
from course_lib._internal.backends.local.errors import LocalModelError
from course_lib._internal.backends.local.home import Home, read_json
from course_lib._internal.backends.local.model import GRANITE
from course_lib._internal.backends.local.preparation import is_prepared, prepare

from .conftest import CONTENT, REAL_FILES, events


def reply(name="local"):
    client, model = connect(name)
    return client.chat.completions.create(model=model, messages=[user()]).choices[0].message.content


def test_first_use_says_what_it_fetches_and_later_uses_need_no_network(home, hub, dead_url, capsys):
    assert reply() == "Hello there."
    said = capsys.readouterr().out
    assert said.index("700 MB of memory") < said.index("100%") < said.index("is ready")
    assert not home.downloads.exists()
    hub.url = dead_url
    assert reply() == "Hello there."
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("ignores_ranges", [False, True])
def test_a_download_that_broke_off_goes_on_from_where_it_was(home, hub, ignores_ranges):
    hub.hangs_up_after = 10_000
    with pytest.raises(LocalModelError, match="what has arrived is kept"):
        prepare(home)
    assert not is_prepared(home)
    hub.requests, hub.hangs_up_after, hub.ignores_ranges = [], None, ignores_ranges
    prepare(home)
    assert hub.requests == [("model.safetensors", 0 if ignores_ranges else 30_000)]
    assert is_prepared(home)


def test_an_interrupted_conversion_is_never_used_and_is_done_again(home, hub, monkeypatch):
    def interrupted(model, source, target):
        target.write_bytes(b"half")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(conversion, "convert", interrupted)
        with pytest.raises(SystemExit, match="again to go on"):
            main([])
    assert not is_prepared(home)
    hub.requests = []
    prepare(home)
    assert (hub.requests, (home.store / "blob").read_bytes()) == ([], b"converted")


@pytest.mark.parametrize(("step", "words"), [("create", "invalid file magic"), ("serve", "illegal instruction")])
def test_a_failure_of_ollama_is_quoted_and_leaves_nothing_in_use(home, monkeypatch, step, words):
    monkeypatch.setenv("FAKE_FAILS", step)
    with pytest.raises(LocalModelError, match=words):
        connect("local")
    assert not is_prepared(home)


def test_a_file_that_arrives_changed_is_thrown_away(home, hub):
    hub.content["model.safetensors"] = CONTENT["model.safetensors"][::-1]
    with pytest.raises(LocalModelError, match="is not the model's file"):
        prepare(home)
    hub.content = CONTENT
    prepare(home)
    assert is_prepared(home)


def test_a_sign_in_page_is_not_taken_for_the_weights(home, hub):
    hub.kind = "text/html"
    with pytest.raises(LocalModelError, match="sign-in page"):
        prepare(home)


def test_no_network_for_the_weights(home, hub, dead_url):
    hub.url = dead_url
    with pytest.raises(LocalModelError, match=r"from Hugging Face: .*refused.*COURSE_LOCAL_WEIGHTS"):
        connect("local")


def test_the_tested_version_is_preferred_even_if_it_prints_no_number_as_on_windows(home, monkeypatch):
    monkeypatch.setenv("FAKE_VERSION", "${PKG_VERSION}")
    assert program.obtain(home, None) == str(home.program / "bin" / "ollama")


def test_a_later_version_on_path_is_used_only_if_the_tested_one_cannot_be_had(home, tmp_path, monkeypatch, capsys):
    def no_build(home):
        raise LocalModelError("no build")

    monkeypatch.setenv("FAKE_VERSION", "0.31.2")
    assert program.obtain(home, None) == str(home.program / "bin" / "ollama")
    shutil.rmtree(home.program)
    monkeypatch.setattr(program, "_fetch", no_build)
    assert program.obtain(home, None) == str(tmp_path / "bin" / "ollama")
    assert "Using 0.31.2, from PATH" in capsys.readouterr().out


@pytest.mark.parametrize(("system", "folder"), [("Windows", "bin/lib/ollama"), ("Darwin", "bin")])
def test_the_fast_cpu_libraries_go_where_each_build_looks(home, monkeypatch, system, folder):
    (home.program / "lib" / "ollama").mkdir(parents=True)
    (home.program / "lib" / "ollama" / "ggml-cpu-haswell").write_bytes(b"fast")
    monkeypatch.setattr(program.platform, "system", lambda: system)
    program.obtain(home, None)
    assert (home.program / folder / "ggml-cpu-haswell").read_bytes() == b"fast"


def test_an_archive_unpacks_on_a_python_from_before_tar_filters(home, tmp_path, monkeypatch):
    extract = tarfile.TarFile.extractall

    def old_extractall(self, path):  # it has no `filter` parameter
        self.extraction_filter = lambda member, _: member
        extract(self, path)

    monkeypatch.delattr(tarfile, "data_filter", raising=False)
    monkeypatch.setattr(tarfile.TarFile, "extractall", old_extractall)
    program.pack(home, tmp_path)
    shutil.rmtree(home.program)
    assert program.obtain(home, tmp_path) == str(home.program / "bin" / "ollama")


def test_large_files_leave_the_page_cache_before_the_model_is_loaded(home, monkeypatch):
    dropped = set()

    def note(descriptor, *_):
        if not events(home, "request"):
            dropped.add(os.path.basename(os.readlink(f"/proc/self/fd/{descriptor}")))

    monkeypatch.setattr(os, "posix_fadvise", note, raising=False)
    prepare(home)
    assert dropped >= {"model.safetensors", "model.gguf", "blob"} or sys.platform != "linux"


def test_an_ollama_that_is_too_old_is_passed_over_and_no_network_is_named(home, real_fetch, monkeypatch):
    monkeypatch.setenv("FAKE_VERSION", "0.5.7")
    with pytest.raises(LocalModelError, match=r"Could not fetch Ollama.*Check the network"):
        connect("local")


def test_a_network_that_swallows_requests_is_given_up_on(home, real_fetch, monkeypatch):
    monkeypatch.setenv("FAKE_VERSION", "none")
    monkeypatch.setattr(program, "_SECONDS_TO_FETCH", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(program, "_CHANNEL", f"http://127.0.0.1:{silent.getsockname()[1]}/channel")
        with pytest.raises(LocalModelError, match="took too long"):
            connect("local")


def test_a_platform_with_no_build_is_told_before_the_large_download(home, real_fetch, hub, tmp_path, monkeypatch):
    import rattler

    for subdir in ("noarch", str(rattler.Subdir.current())):
        (tmp_path / "channel" / subdir).mkdir(parents=True)
        (tmp_path / "channel" / subdir / "repodata.json").write_text(json.dumps({"packages": {}}))
    monkeypatch.setattr(program, "_CHANNEL", (tmp_path / "channel").as_uri())
    monkeypatch.setenv("FAKE_VERSION", "none")
    with pytest.raises(LocalModelError, match=r"no build of Ollama for this machine.*on PATH"):
        connect("local")
    assert hub.requests == []


@pytest.mark.parametrize(("name", "needed"), [("local", "1.6 GB"), ("local-large", "12.9 GB")])
def test_too_little_disk_is_told_before_any_download(home, hub, monkeypatch, name, needed):
    monkeypatch.setattr(type(GRANITE), "files", REAL_FILES)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=300_000_000))
    with pytest.raises(LocalModelError, match=f"{needed}.*300 MB free.*COURSE_LOCAL_HOME"):
        connect(name)
    assert hub.requests == []


@pytest.mark.parametrize(("total", "limit"), [(2e9, "max\n"), (64e9, "2000000000\n")])
def test_a_machine_or_container_of_2_gb_gets_only_the_small_model(home, hub, tmp_path, monkeypatch, total, limit):
    monkeypatch.setattr(preparation.psutil, "virtual_memory", lambda: SimpleNamespace(total=total))
    (tmp_path / "memory.max").write_text(limit)
    with pytest.raises(LocalModelError, match=r"a machine with 5\.0 GB\. This one has 2\.0 GB"):
        connect("local-large")
    assert hub.requests == []
    prepare(home)


def test_the_large_model_comes_only_by_name_and_goes_without_the_small_one(home, large_home, capsys):
    main([])
    assert not large_home.folder.exists()
    capsys.readouterr()
    main(["large"])
    said = capsys.readouterr().out
    assert said.index("3.3 GB of disk to keep, and 4.0 GB of memory") < said.index("Downloading")
    assert reply("local-large") == "Hello there."
    assert events(large_home, "request")[-1]["model"] == "smollm3-3b"
    main(["remove", "large"])
    assert is_prepared(home)
    assert not large_home.folder.exists()


def test_what_the_last_release_prepared_is_still_ready(home):
    folder = home.folder.parent / "local-granite-4.0-350m"
    folder.mkdir(parents=True)
    (folder / "chat_template.jinja").touch()
    note = {"revision": "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2", "files": [str(folder / "chat_template.jinja")]}
    (folder / "ready.json").write_text(json.dumps(note))
    assert is_prepared(home)
    assert home.template.exists()


def test_a_disk_that_fills_up_on_the_way(home, monkeypatch):
    def full(model, source, target):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(conversion, "convert", full)
    with pytest.raises(LocalModelError, match=r"No space left.*COURSE_LOCAL_HOME"):
        connect("local")


def test_a_home_that_cannot_be_made(home, tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_LOCAL_HOME", str(tmp_path / "bin" / "ollama"))
    with pytest.raises(LocalModelError, match="a folder that you can write to"):
        connect("local")


def test_two_first_uses_at_once_prepare_once_and_share_a_server(home, monkeypatch):
    monkeypatch.setenv("FAKE_SECONDS_TO_CREATE", "1")
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(lambda _: reply(), range(2))) == ["Hello there."] * 2
    assert (len(events(home, "create")), len(events(home, "serve"))) == (1, 2)  # one to prepare, and one to serve


def test_a_part_that_a_cleaner_took_is_made_again(home):
    prepare(home)
    (home.store / "blob").unlink()
    assert reply() == "Hello there."
    assert (home.store / "blob").exists()


def test_a_folder_that_was_filled_elsewhere_serves_a_room_with_no_network(home, hub, dead_url, tmp_path, monkeypatch):
    main(["download", "stick"])
    main(["large", "download", "stick"])
    main(["remove"])
    (tmp_path / "bin" / "ollama").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / ".env").write_text("COURSE_LOCAL_WEIGHTS=stick\n")
    monkeypatch.delenv("COURSE_LOCAL_WEIGHTS")
    monkeypatch.chdir(tmp_path / "bin")  # as a notebook does, it stands below the file
    hub.url, before = dead_url, sorted((tmp_path / "stick").iterdir())
    assert reply() == "Hello there."
    main(["large"])
    assert read_json(home.ready)["program"] == str(home.program / "bin" / "ollama")
    assert sorted((tmp_path / "stick").iterdir()) == before


@pytest.mark.parametrize("content", [None, b"cut short"])
def test_a_bad_folder_of_weights_names_the_file(home, tmp_path, monkeypatch, content):
    weights.download(GRANITE, tmp_path / "stick")
    (tmp_path / "stick" / "model.safetensors").unlink()
    if content:
        (tmp_path / "stick" / "model.safetensors").write_bytes(content)
    monkeypatch.setenv("COURSE_LOCAL_WEIGHTS", str(tmp_path / "stick"))
    with pytest.raises(LocalModelError, match=r"model\.safetensors is missing or damaged"):
        connect("local")


def test_removal_takes_all_of_ours_and_nothing_beside_it(home, capsys):
    import psutil

    reply()
    (home.folder.parent / "mine.txt").write_text("keep")
    engine = events(home, "serve")[-1]["pid"]
    main(["remove"])
    assert [path.name for path in home.folder.parent.iterdir()] == ["mine.txt"]
    assert not psutil.pid_exists(engine)
    main(["remove"])
    assert "is no longer in" in capsys.readouterr().out


def test_a_check_never_starts_it(home):
    with pytest.raises(CheckFailed):
        check("parse_call", lambda text: connect("local"))
    assert not home.folder.exists()


def test_switched_off_as_in_grading_it_starts_nothing(home, monkeypatch):
    monkeypatch.setenv("COURSE_LOCAL_MODEL", "off")
    with pytest.raises(LocalModelError, match="switched off"):
        connect("local")
    assert connect(default="local")[1] == "practice"
    assert not Home.of_this_user().folder.exists()


@pytest.mark.slow
def test_without_its_packages_the_rest_works_and_it_says_what_to_install(tmp_path):
    code = """
import sys
sys.modules.update(dict.fromkeys(["filelock", "gguf", "huggingface_hub", "platformdirs", "psutil", "rattler"]))
import course_lib.widgets
print(course_lib.connect()[1])
course_lib.connect("local")"""
    done = python("-c", code, COURSE_LOCAL_HOME=str(tmp_path))
    assert done.stdout == "practice\n"
    assert "python start.py model" in done.stderr.splitlines()[-1]
