"""Push a finished run to the Hub, and find out before training whether that can work."""

import logging
import re
import shutil
import tempfile
from pathlib import Path

from huggingface_hub import HfApi, get_token
from transformers import AutoModel

from modeling_common.portable_model import upload_model_folder

from ..errors import TrainingError
from ..exporting.model_export import add_export
from .arguments import RunArguments
from .output_folder import OutputFolder

logger = logging.getLogger(__name__)

_LICENSES_PAGE = "https://huggingface.co/docs/hub/repositories-licenses"
_COMMON_LICENSES = """
    afl-3.0 agpl-3.0 apache-2.0 artistic-2.0 bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0 c-uda cc cc0-1.0
    cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0
    cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cdla-permissive-1.0
    cdla-permissive-2.0 cdla-sharing-1.0 ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 eupl-1.2 gfdl gpl gpl-2.0 gpl-3.0
    isc lgpl lgpl-2.1 lgpl-3.0 lgpl-lr lppl-1.3c mit mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 openrail openrail++ osl-3.0
    pddl postgresql unlicense wtfpl zlib bigcode-openrail-m bigscience-bloom-rail-1.0 bigscience-openrail-m
    creativeml-openrail-m apple-amlr apple-ascl deepfloyd-if-license fair-noncommercial-research-license gemma
    h-research intel-research llama2 llama3 llama3.1 llama3.2 llama3.3 llama4 open-mdw other unknown
"""


def check_license(args: RunArguments) -> None:
    if args.model_license not in (None, *_COMMON_LICENSES.split()):
        problem = (
            f"--model_license {args.model_license} is not among the Hub's ids, such as apache-2.0, mit or cc-by-4.0 "
            f"({_LICENSES_PAGE}). For any other, pass `--model_license other --model_license_name NAME`."
        )
        if args.push_to_hub:
            raise TrainingError(problem)
        logger.warning(problem)
    if args.model_license_name and not re.fullmatch(r"[a-z0-9.-]+", args.model_license_name):
        raise TrainingError("--model_license_name may have only small letters, digits, dots and hyphens.")
    if args.model_license_name and args.model_license not in (None, "other"):
        raise TrainingError("--model_license_name goes with `--model_license other`.")


def repo_id_of(args: RunArguments) -> str:
    return args.hub_model_id or Path(args.output_dir).resolve().name


def open_repository(args: RunArguments) -> str:
    """Its whole id. Making it proves the token and the right to write there."""
    if get_token() is None:
        raise TrainingError("--push_to_hub needs a token. Run `hf auth login`, or set HF_TOKEN.")
    try:
        return HfApi().create_repo(repo_id_of(args), private=args.hub_private_repo, exist_ok=True).repo_id
    except Exception as error:  # the Hub client's errors share no base class across its versions
        raise TrainingError(f"Cannot push to {repo_id_of(args)}: {error}") from error


def push(folder: OutputFolder, repo_id: str) -> None:
    """The output folder may hold the user's own files, so what goes up is a new copy of the model."""
    try:
        with tempfile.TemporaryDirectory() as copy:
            (model := AutoModel.from_pretrained(folder.path)).save_pretrained(copy)
            add_export(model, Path(copy), Path(copy))
            for file in filter(Path.exists, (folder.results_file, folder.card_file)):
                shutil.copy(file, copy)
            upload_model_folder(Path(copy), repo_id, commit_message="Add trained model")
    except Exception as error:  # as above
        raise TrainingError(
            f"The model is complete in {folder.path}, but pushing it to {repo_id} failed: {error}\n"
            "To push it without training again, repeat the command with --resume_from_checkpoint "
            "and without --overwrite_output_dir."
        ) from error
    logger.info("Pushed to %s.", repo_id)
