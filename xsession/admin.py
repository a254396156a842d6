from allauth.account.models import EmailAddress
from django.contrib import admin

# Its rows belong to no tenant.
admin.site.unregister(EmailAddress)
