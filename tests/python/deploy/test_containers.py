"""The Containerfile and the manifest, as far as they go without a container engine."""

import copy
import json
import os
import shutil
import subprocess

import kubernetes_validate
import pytest
import yaml
from dockerfile_parse import DockerfileParser
from local_cluster import HOST, Postgres, free_port, wait_for
from service import TOKEN, Service


class Image:
    """What the Containerfile copies and sets, under a folder. Its base and RUN are left out."""

    def __init__(self, context, root):
        self.root = root
        with (context / "Containerfile").open("rb") as file:
            parsed = DockerfileParser(fileobj=file, parent_env={"PATH": "/usr/bin"})
            steps = [(step["instruction"], step["value"]) for step in parsed.structure]
            self.variables = {name: self.local(text) for name, text in parsed.envs.items()}
        self.last = dict(steps)
        for source, target in (value.split() for name, value in steps if name == "COPY"):
            shutil.copytree(context / source, self.local(target), copy_function=os.link)
        self.folder = root / self.last["WORKDIR"].lstrip("/")
        self.folder.mkdir()
        self.ports = {}

    def local(self, text):
        return f"{self.root}{text}" if text.startswith("/") else text

    def run(self, cleanup, arguments, variables, port):
        command = list(map(self.local, json.loads(self.last["ENTRYPOINT"])))
        for argument in arguments:
            flag, equals, value = argument.partition("=")
            if value.startswith("0.0.0.0:"):
                value = f"{HOST}:{self.ports.setdefault(int(value.split(':')[1]), free_port())}"
            command.append(flag + equals + self.local(value))
        return Service(cleanup, command, self.variables | variables, self.folder, self.ports[port])


@pytest.fixture
def image(unpacked, tmp_path):
    return Image(unpacked, tmp_path)


@pytest.fixture(scope="module")
def objects(unpacked):
    documents = yaml.safe_load_all((unpacked / "kubernetes.yaml").read_text())
    return {(each["kind"], each["metadata"]["name"]): each for each in documents}


@pytest.fixture(scope="module")
def nodes(objects):
    return objects["StatefulSet", "memactor"]["spec"]


def test_the_images_command_serves_a_store_on_its_volume(image, cleanup):
    arguments = json.loads(image.last["CMD"])
    service = image.run(cleanup, arguments, {"MEMACTOR_TOKEN": TOKEN}, int(image.last["EXPOSE"]))
    service.await_success("/readyz")
    assert service.append() == 200
    assert service.stop() == 0
    assert "store.db" in os.listdir(image.local(image.last["VOLUME"]))


@pytest.mark.parametrize("version", ["1.28", "1.37"])
def test_the_manifest_fits_the_published_schema(objects, version):
    for each in objects.values():
        kubernetes_validate.validate(each, version, strict=True)
    misspelt = copy.deepcopy(objects["StatefulSet", "memactor"])
    misspelt["spec"]["template"]["spec"]["containers"][0]["readynessProbe"] = {}
    with pytest.raises(kubernetes_validate.ValidationError, match="readynessProbe"):
        kubernetes_validate.validate(misspelt, version, strict=True)


def test_the_manifests_parts_agree(objects, nodes, image, program):
    labels, pod = nodes["template"]["metadata"]["labels"], nodes["template"]["spec"]
    [container] = pod["containers"]
    ports = {each["name"]: each["containerPort"] for each in container["ports"]}
    for name in ("memactor", nodes["serviceName"]):
        service = objects["Service", name]["spec"]
        assert service["selector"] == nodes["selector"]["matchLabels"] == labels
        assert all(ports[each["targetPort"]] == each["port"] for each in service["ports"])
    assert {each["name"] for each in container["volumeMounts"]} == {
        each["name"] for each in pod["volumes"]
    }
    assert image.last["USER"] == "{runAsUser}:{runAsGroup}".format(**pod["securityContext"])
    version = subprocess.check_output([program, "--version"], text=True).split()[-1]
    assert container["image"] == f"memactor:{version}"

    flags = dict(each.split("=") for each in container["args"][1:])
    assert flags["--cluster-listen"] == f"0.0.0.0:{ports['links']}"
    assert flags["--cluster-advertise"] == f"$(POD_NAME).{nodes['serviceName']}:{ports['links']}"
    startup = container["startupProbe"]
    assert startup["periodSeconds"] * startup["failureThreshold"] > int(flags["--store-timeout"])
    pause = int(container["lifecycle"]["preStop"]["exec"]["command"][-1])
    assert pod["terminationGracePeriodSeconds"] > pause + int(flags["--drain-timeout"])


def test_a_pods_command_and_probes_work(nodes, image, unpacked, tmp_path, cleanup):
    [container] = nodes["template"]["spec"]["containers"]
    hosts = [f"--host=memactor-{n}.{nodes['serviceName']}" for n in range(nodes["replicas"])]
    made = tmp_path / "made"
    subprocess.run([unpacked / "bin/memactor", "certificates", made, *hosts], check=True)
    [mount] = (each["mountPath"] for each in container["volumeMounts"] if each["name"] == "links")
    shutil.copytree(made, image.local(mount), ignore=shutil.ignore_patterns("ca.key"))

    fields = {"metadata.name": "memactor-2", "metadata.namespace": "agents"}
    variables = {
        each["name"]: fields[each["valueFrom"]["fieldRef"]["fieldPath"]]
        for each in container["env"]
    }
    arguments = container["args"]
    for name, value in variables.items():
        arguments = [each.replace(f"$({name})", value) for each in arguments]
    database = Postgres(cleanup)
    variables |= {"MEMACTOR_STORE": database.url(), "MEMACTOR_TOKEN": TOKEN}
    probes = {
        kind: container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")
    }
    ports = {each["name"]: each["containerPort"] for each in container["ports"]}
    [port] = {ports[probe["port"]] for probe in probes.values()}

    service = image.run(cleanup, arguments, variables, port)
    for probe in probes.values():
        service.await_success(probe["path"])
    for host in ("memactor", "memactor.agents", "memactor.agents.svc.cluster.local"):
        assert service.append(host) == 200
    assert service.append("elsewhere") == 403
    advertised = database.sql("SELECT encode(address, 'escape') FROM memactor.nodes")
    assert advertised == "memactor-2.memactor-nodes:7511"

    # Without its database a pod gets no calls, but is not restarted.
    database.crash()
    wait_for("no readiness", lambda: service.request(probes["readiness"]["path"])[0] == 503)
    assert service.request(probes["liveness"]["path"])[0] == 200
    database.start()
    service.await_success(probes["readiness"]["path"])
    assert service.stop() == 0
