"""A finder's processor."""

from dataclasses import dataclass
from typing import Any

from modeling_common.document_processor import DocumentProcessor


@dataclass(kw_only=True, repr=False, eq=False)
class FinderProcessor(DocumentProcessor):
    """It only remembers the documents that were learnt from. The installed package cuts and encodes the passages."""

    def encode(self, document: Any) -> dict[str, Any]:
        raise TypeError('A finder reads documents through `rubricate.find`, or its "passage-finding" pipeline.')
